// Usage: busy MS [reset]. A job with so much GPU work, which may end with cudaDeviceReset.
#include "common.cuh"

int main(int argc, char **argv)
{
    CHECK(cudaSetDevice(0));
    compute();
    busy_for<<<1, 1>>>(argc > 1 ? strtoul(argv[1], nullptr, 10) * 1000 : 0);
    CHECK(cudaDeviceSynchronize());
    if (argc > 2)
        CHECK(cudaDeviceReset());
}
