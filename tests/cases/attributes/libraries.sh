#!/bin/bash
. "$(dirname "$0")/../lib.sh"

library new.so <<<'int value = 2;' && library libvalue.so <<<'int value = 1;'
program job -lvalue <<<'extern int value; int main(void) { use_card(0); printf("%d", value); }'
in_batch <<'S'
warm ./job
mv new.so libvalue.so
equal "$(missed libraries ./job)" 2
S

# The same file, found by another path, which dladdr and $ORIGIN show.
mkdir first
in_batch <<'S'
export LD_LIBRARY_PATH=$PWD/first:$LD_LIBRARY_PATH:$PWD
warm ./job
ln -s ../libvalue.so first
missed libraries ./job >/dev/null
S
