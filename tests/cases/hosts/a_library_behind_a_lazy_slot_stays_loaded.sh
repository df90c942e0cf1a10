#!/bin/bash
. "$(dirname "$0")/../lib.sh"

library libuser.so -Wl,-z,lazy <<<'int work(void) { return cudaSetDevice(0); }'
program job <<'C'
int main(void)
{
    void *runtime = dlopen("libcudart.so.13", RTLD_LAZY | RTLD_GLOBAL);
    int (*work)(void) = dlsym(dlopen("./libuser.so", RTLD_LAZY), "work");
    return work() || dlclose(runtime) || work();
}
C
fast ./job || fail "status $?"
