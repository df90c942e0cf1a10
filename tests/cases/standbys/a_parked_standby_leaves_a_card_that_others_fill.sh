#!/bin/bash
. "$(dirname "$0")/../lib.sh"

export SIM_CARD_FILE=$PWD/card
job_that
program stranger <<<'int main(void) { void *memory; use_card(0); cuMemAlloc_v2(&memory, 13000L << 20); await_file("over"); }'
in_batch <<'END'
warm ./job
env -u LD_PRELOAD ./stranger &
until_true eval '! has_parked'
touch over
END
