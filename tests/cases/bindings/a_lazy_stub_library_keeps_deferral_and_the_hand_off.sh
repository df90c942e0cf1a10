#!/bin/bash
. "$(dirname "$0")/../lib.sh"

needs_handoff
library libstub.so -O2 <<'END'
int cuFromTheFuture() { return ((int (*)())dlsym(dlopen("libcuda.so.1", RTLD_LAZY | RTLD_GLOBAL), __func__))(); }
END
compile -o app -lstub -l:libcudart.so.13 <<<'int main() { cudaSetDevice(0); return cuFromTheFuture(); }'
same SIM_CONTEXT_MS=50 GPUFAST_LOG=1 ./app
status_is 0
has err "exit: applied"
