#!/bin/bash
. "$(dirname "$0")/../lib.sh"

compile -O2 -shared -fPIC -o libown.so <<'END'
int (*cuCtxSynchronize)();
int cuMemFree_v2() { return 8; }
int clFinish() { return 1; }
int cudaSetDevice() { return 2; }
END
for driver in "" -l:libcuda.so.1; do # with the driver loaded, the slots are looked at
    compile -fPIC -o app -lown -Wl,--no-as-needed $driver <<'END'
extern int (*cuCtxSynchronize)();
int cuMemFree_v2(), clWaitForEvents() __attribute__((weak));
int main()
{
    cuCtxSynchronize = cuMemFree_v2;
    printf("%d %d %d %d", cuCtxSynchronize(), clFinish(), cudaSetDevice(), !clWaitForEvents);
}
END
    same GPUFAST_SYNC=block ./app
    is out "8 1 2 1"
done
