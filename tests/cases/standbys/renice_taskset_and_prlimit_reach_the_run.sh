#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'if (*argv[1] == '\''s'\'') { FILE *f = fopen("run", "w"); fprintf(f, "%d", getpid()), fclose(f), pause(); }'
in_batch <<'S'
warm ./job warm
./job stay &
until_true test -s run && sleep 0.1 && [ "$(<run)" != $! ]
renice 19 -p $! && taskset -p 1 $! && prlimit -p $! --nofile=77 && ionice -c 3 -p $!
changed() { [ "$(ps -o ni= -p "$1" | xargs) $(taskset -p "$1" | cut -d: -f2) $(prlimit -p "$1" -n -o SOFT --noheadings | xargs)" = "19  1 77" ]; }
until_true changed "$(<run)"
until_true eval '[ "$(ionice -p "$(<run)")" = idle ]'
kill $!
S
