#!/bin/bash
. "$(dirname "$0")/../lib.sh"

compile -shared -fPIC -o libcudart-ab.so -Wl,-Bsymbolic <"$SOURCE/tests/fixtures/runtime.c"
compile -O2 -shared -fPIC -o libtail.so -lcudart-ab <<<'int plugin_use() { return cudaSetDevice(0); }'
same GPUFAST_LOG=1 host ./libtail.so
is out "= 0"
has err "defer: applied"
