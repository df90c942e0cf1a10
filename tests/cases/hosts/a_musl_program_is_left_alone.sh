#!/bin/bash
. "$(dirname "$0")/../lib.sh"

needs musl-gcc
musl-gcc -w -xc - -o app <<'END'
void *dlopen(), *dlsym();
int main()
{
    setenv("CUDA_A", "1", 1);
    if (!fork())
        _exit(0);
    void *self = dlopen(0, 1);
    printf("%d %d", !dlsym(self, "cuInit"), dlclose(self));
    return close(0);
}
END
same GPUFAST_EARLY=on GPUFAST_ONLY=app GPUFAST_LOG=debug ./app
is out "1 0"
is err ""
run gpufast doctor ./app
has out "it uses musl"
