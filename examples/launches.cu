// A million empty launches: what the shim costs a running program.
#include "common.cuh"

__global__ void nothing() {}

int main()
{
    CHECK(cudaSetDevice(0));
    compute();
    const double began = now_ms();
    for (int i = 0; i < 1000000; i++)
        nothing<<<1, 1>>>();
    CHECK(cudaDeviceSynchronize());
    fprintf(stderr, "launch loop: %.3f ms\n", now_ms() - began);
}
