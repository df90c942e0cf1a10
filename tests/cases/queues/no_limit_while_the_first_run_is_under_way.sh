#!/bin/bash
. "$(dirname "$0")/../lib.sh"

program job <<<'int main(int argc, char **argv) { use_card(0); if (argc > 1) touch("ready"), pause(); }'
GPUFAST_LEVEL=fast LD_PRELOAD=$SHIM ./job stay &
until_true test -e ready
fast static sleep:0 # another program, to empty the log of calls
gpufast doctor ./job >shown
has shown "no run of it is known to have ended"
kill -9 $!
wait || true
fast ./job
equal "$(queues)" "2 1"
