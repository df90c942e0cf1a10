// The least that a CUDA program does.
#include "common.cuh"

int main()
{
    int cards = 0;
    CHECK(cudaGetDeviceCount(&cards));
    CHECK(cudaSetDevice(0));
    compute();
}
