#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'if (*argv[1] == '\''s'\'') { FILE *f = fopen("run", "w"); fprintf(f, "%d", getpid()), fclose(f), pause(); }'
in_batch <<'S'
warm ./job warm
./job stay &
until_true test -s run && sleep 0.1 && [ "$(<run)" != $! ]
ionice -c 2 -n 6 -p "$(<run)" # the run's own setting stays until the launch's changes
prlimit -p "$(<run)" --cpu=500:
renice 19 -p $! && taskset -p 1 $! && prlimit -p $! --nofile=77
changed() { [ "$(ps -o ni= -p "$1" | xargs) $(taskset -p "$1" | cut -d: -f2) $(prlimit -p "$1" -n -o SOFT --noheadings | xargs)" = "19  1 77" ]; }
until_true changed "$(<run)"
equal "$(ionice -p "$(<run)")" "best-effort: prio 6"
equal "$(prlimit -p "$(<run)" -t -o SOFT --noheadings | xargs)" 500
ionice -c 3 -p $!
until_true eval '[ "$(ionice -p "$(<run)")" = idle ]'
kill $!
S
