#!/bin/bash
. "$(dirname "$0")/../lib.sh"

library libstate.so <<'END'
__attribute__((destructor)) static void last(void) { int card = -1; cuCtxGetDevice(&card); printf("%d", card); }
__attribute__((constructor)) static void first(void) { use_card(1), use_card(0); }
END
program app -Wl,--no-as-needed -lstate <<<'int main(void) {}'
same SIM_CARDS=2 GPUFAST_EXIT=handoff ./app
is out 0
