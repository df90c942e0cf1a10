#!/bin/bash
. "$(dirname "$0")/../lib.sh"

compile -o app <<'END'
#include <dlfcn.h>
int main()
{
    dlopen("absent.so", RTLD_NOW);
    char *message = dlerror();
    setenv("A", "1", 1), putenv("B=2"), unsetenv("A");
    puts(message);
    printf("%d %d %d %m", setenv(0, "", 0), setenv(0, "", 1), unsetenv(0));
}
END
works() { same "$@" ./app && has out "absent.so: cannot open" "-1 -1 -1 Invalid argument"; }
works
works GPUFAST=off GPUFAST_REPORT=r GPUFAST_EARLY=on
works GPUFAST_SKIP='*' GPUFAST_SYNC=block
