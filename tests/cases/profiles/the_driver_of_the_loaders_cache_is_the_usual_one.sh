#!/bin/bash
. "$(dirname "$0")/../lib.sh"

# As on most machines: no LD_LIBRARY_PATH, and a program that opens the driver by its full name.
mkdir lib && cp "$BUILD/sim/libcuda.so.1" lib
PATH=$PATH:/sbin ldconfig -X -f /dev/null -C cache "$PWD/lib"
compile -o app <<END
#include <dlfcn.h>
int main() { return ((int (*)(int))dlsym(dlopen("$PWD/lib/libcuda.so.1", RTLD_NOW), "cuInit"))(0); }
END
unshare --map-root-user --mount mount --bind cache /etc/ld.so.cache || skip "no private mounts"
unshare --map-root-user --mount sh -c "mount --bind cache /etc/ld.so.cache &&
    env -u LD_LIBRARY_PATH GPUFAST_LEVEL=fast LD_PRELOAD='$SHIM' ./app"
equal "$(learned own_driver)" 0
