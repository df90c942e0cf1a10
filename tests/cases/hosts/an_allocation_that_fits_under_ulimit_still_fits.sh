#!/bin/bash
. "$(dirname "$0")/../lib.sh"

program app -l:libcudart.so.13 <<'END'
int main()
{
    cudaSetDevice(0), usleep(50000), cudaDeviceSynchronize();
    void *volatile memory = malloc(1920L << 20);
    return !memory;
}
END
ulimit -v 2000000
same ./app
status_is 0
