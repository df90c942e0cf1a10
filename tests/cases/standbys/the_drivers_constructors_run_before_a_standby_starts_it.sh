#!/bin/bash
. "$(dirname "$0")/../lib.sh"

# The loader sets the last library up first, so the standby parks before the driver's turn.
library liblast.so <<<'int last;'
program job -Wl,--no-as-needed -l:libcuda.so.1 -llast <<<'int main(void) { use_card(0); return 0; }'
in_batch <<<'warm ./job; served ./job'
lacks calls VIOLATION
