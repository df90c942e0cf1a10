// For a program that can be rebuilt: nvcc api.cu -lgpufast
#include "common.cuh"

#include <gpufast.h>

int main()
{
    int cards = 0;
    CHECK(cudaGetDeviceCount(&cards));
    for (int card = 0; card < cards; card++)
        if (gpufast_set_flags(card, cudaDeviceScheduleBlockingSync) != 0)
            return 1;
    if (gpufast_create_contexts(nullptr, 0) != 0)
        return 1;

    host_work(300); // the contexts are made meanwhile

    if (gpufast_wait() != 0) // optional: a CUDA call would wait too
        return 1;
    for (int card = 0; card < cards; card++) {
        CHECK(cudaSetDevice(card));
        compute();
    }
    return gpufast_release_contexts();
}
