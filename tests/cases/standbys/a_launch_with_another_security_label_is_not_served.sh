#!/bin/bash
. "$(dirname "$0")/../lib.sh"

# A file stands in for the label that SELinux or AppArmor would show.
job_that
echo confined >label
launcher_that <<<'if (mount("label", "/proc/self/attr/current", NULL, 4096 /* MS_BIND */, NULL)) return 1'
in_private_mounts './with true' <<<'warm ./job; missed confinement ./with ./job; served ./job'
