#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'dprintf(open(argv[1], O_WRONLY | O_APPEND | O_CREAT, 0600), "ran\n"), chdir("/")'
mkdir lib && ln -s "$SHIM" lib
in_batch <<'S'
for _ in 1 2 3; do LD_PRELOAD=lib/libgpufast.so ./job "$PWD/runs"; done
until_true has_parked
rm -r lib
for signal in TERM CONT HUP KILL; do pkill -$signal -s 0 '^gpufast-(standby|templat)' || true; sleep 0.2; done
S
equal "$(wc -l <runs)" 3
