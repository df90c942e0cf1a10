#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'if (*argv[1] == '\''s'\'') setsid(); if (*argv[1] == '\''r'\'') syscall(SYS_setpgid, 0, 0);
    if (*argv[1] == '\''g'\'') { int before = getpgid(0); setpgid(0, 0); printf("%d", before == getpgid(0)); }'
launcher_that <<<'setpgid(0, 0)'
in_batch <<'S'
for way in setsid raw; do
    rm -rf gpufast && warm ./job warm
    served ./job $way
    missed "it calls setsid, setpgid" ./job warm
done
rm -rf gpufast && warm ./job warm
equal "$(served ./with ./job group)" 1 # a group's leader stays where it is
S
