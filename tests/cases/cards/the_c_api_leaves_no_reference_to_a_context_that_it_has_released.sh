#!/bin/bash
. "$(dirname "$0")/../lib.sh"

program app -Wl,--no-as-needed "$SHIM" -Wl,-rpath,"$BUILD" <<'END'
int main(void)
{
    void *context;
    int flags, active;
    gpufast_create_contexts(NULL, 0), gpufast_release_contexts();
    cuDevicePrimaryCtxRetain(&context, 0), cuDevicePrimaryCtxRelease_v2(0);
    printf("%d", cuDevicePrimaryCtxGetState(0, &flags, &active) || active);
}
END
run ./app
is out 0
