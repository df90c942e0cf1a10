#!/bin/bash
. "$(dirname "$0")/../lib.sh"

# The other root shows the same files, in the same mount namespace.
job_that
launcher_that <<<'char *here = getcwd(NULL, 0); if (chroot("root") || chdir(here)) return 1'
mkdir root
in_private_mounts 'mount -t tmpfs none root' <<'S'
for entry in /*; do
    if [ -L "$entry" ]; then
        cp -P "$entry" root
    elif [ -d "$entry" ]; then
        mkdir "root$entry" && mount --rbind "$entry" "root$entry"
    fi
done
warm ./job
missed ": namespaces" ./with ./job
served ./job
S
