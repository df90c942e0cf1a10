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

# A later program that needs the card does not take the first one's place.
rm holds over
program brief <<<'int main(void) { void *memory; use_card(0); cuMemAlloc_v2(&memory, 16000L << 20); }'
program greedy <<<'int main(void) { void *memory; use_card(0); cuMemAlloc_v2(&memory, 16000L << 20); touch("holds"); await_file("over"); }'
in_batch <<'END'
warm ./job
./greedy &
until_true test -e holds
./brief
sleep 0.3
missed "stepped aside" ./job
touch over
END
