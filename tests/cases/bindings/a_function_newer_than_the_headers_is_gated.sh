#!/bin/bash
# The simulated driver reports a call that meets a half-made context.
. "$(dirname "$0")/../lib.sh"

linked_with() {
    compile "$@" -o app -l:libcuda.so.1 -l:libcudart.so.13 <<'END'
int cuFromTheFuture();
#ifdef TABLE
int (*volatile table)() = cuFromTheFuture;
#define cuFromTheFuture table
#endif
int main() { cudaSetDevice(0); usleep(9000); printf("%d", cuFromTheFuture()); }
END
    same SIM_CONTEXT_MS=100 GPUFAST_LOG=1 ./app
    is out 0
    has err "defer: applied"
}
for flag in -Wl,-z,lazy -Wl,-z,now,-z,relro -fno-plt -DTABLE -Wl,--hash-style=sysv; do linked_with "$flag"; done
linked_with -no-pie -fno-pic -DTABLE
