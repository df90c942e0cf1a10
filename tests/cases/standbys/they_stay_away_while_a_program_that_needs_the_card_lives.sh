#!/bin/bash
. "$(dirname "$0")/../lib.sh"

export SIM_CARD_FILE=$PWD/card
job_that
program greedy <<<'int main(void) { void *memory; use_card(0); if (cuMemAlloc_v2(&memory, 15700L << 20)) return 1; touch("holds"); await_file("over"); }'
in_batch <<'END'
warm ./job
./greedy &
until_true test -e holds
equal "$(parked)" 0
./job 2>err || true
sleep 0.3
equal "$(parked)" 0
touch over
wait $!
until_true eval './job 2>err; contains err "standby: applied"'
END
