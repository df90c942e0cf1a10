#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'if (*argv[1] == '\''e'\'') exit(42); if (*argv[1] == '\''s'\'') raise(SIGSEGV);
    if (*argv[1] == '\''p'\'') { FILE *f = fopen("run", "w"); fprintf(f, "%d", getpid()), fclose(f), close(1), pause(); }'
in_batch <<'S'
ulimit -c 0
export GPUFAST_LOG=debug
status_of() { warm ./job warm && { "$@" 2>err && echo 0 || echo $?; } && has err "runs in a standby"; }
start() { warm ./job warm && rm -f run && { ./job pause >"${1-/dev/null}" & } && proxy=$! && [ -n "${1-}" ] || started; }
started() { until_true test -s run && run=$(<run) && [ "$run" != "$proxy" ]; }
both_are() { state_is "$proxy,$run" "$1"; }
equal "$(status_of ./job exit)" 42
equal "$(status_of ./job segv)" 139
start && kill -USR1 $proxy && { wait $proxy || equal $? 138; }
start && kill -KILL $proxy && until_true eval '! kill -0 $run'
for target in proxy run; do
    start
    kill -STOP ${!target} && until_true both_are T
    kill -CONT ${!target} && until_true both_are S
    sleep 0.2 && both_are S
    kill -STOP $proxy && until_true both_are T && kill -CONT $proxy
    kill $proxy && until_true eval '! kill -0 $proxy'
    start
    kill -STOP ${!target} && until_true both_are T
    kill -KILL $run && until_true eval '! kill -0 $proxy' # it was never continued
done
mkfifo pipe && start pipe && cat pipe && started && kill $proxy # the reader sees the end before the run's
S
