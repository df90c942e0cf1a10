#!/bin/bash
. "$(dirname "$0")/../lib.sh"

[ "$(taskset -c 0,1 nproc)" = 2 ] || skip "this needs the first two processors"
job_that 'if (*argv[1] == '\''s'\'') { FILE *f = fopen("run", "w"); fprintf(f, "%d", getpid()), fclose(f), pause(); }'
in_batch <<'S'
warm ./job warm
./job stay &
until_true test -s run && sleep 0.1 && [ "$(<run)" != $! ]
run=$(<run)
settings() { { ps -o ni= -p "$run"; ionice -p "$run"; taskset -p "$run" | cut -d: -f2; prlimit -p "$run" -t -n -o SOFT --noheadings; } | xargs; }
become() { until_true eval "[ \"\$(settings)\" = '$1' ]"; }

# The run's own settings stay until the launch's change.
ionice -c 2 -n 6 -p "$run" && taskset -p 2 "$run" && prlimit -p "$run" --cpu=500: --nofile=99: && renice 18 -p "$run"
prlimit -p $! --locks=88
until_true grep -q '^Max file locks *88 ' "/proc/$run/limits"
become "18 best-effort: prio 6 2 500 99"
renice 19 -p $!
become "19 best-effort: prio 6 2 500 99"
ionice -c 3 -p $! && taskset -p 1 $! && prlimit -p $! --nofile=77
become "19 idle 1 500 77"
kill $!
S
