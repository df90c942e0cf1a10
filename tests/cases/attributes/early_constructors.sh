#!/bin/bash
. "$(dirname "$0")/../lib.sh"

library libinit.so -Wl,-init,begin <<<'void begin(void) {} int value;'
library libbare.so -nostartfiles <<<'__attribute__((constructor)) static void begin(void) {} int value;'
for name in init bare; do
    program job -l$name <<<'extern int value; int main(void) { use_card(0); return value; }'
    in_batch <<<'./job; ./job; missed early_constructors ./job'
done
