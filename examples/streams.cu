// Eight streams of ten 1 ms kernels each, which need a hardware queue each to run side by side.
#include "common.cuh"

int main()
{
    cudaStream_t streams[8];
    CHECK(cudaSetDevice(0));
    for (cudaStream_t &stream : streams)
        CHECK(cudaStreamCreate(&stream));
    const double began = now_ms();
    for (cudaStream_t stream : streams)
        for (int i = 0; i < 10; i++)
            busy_for<<<1, 1, 0, stream>>>(1000);
    CHECK(cudaDeviceSynchronize());
    fprintf(stderr, "stream loop: %.3f ms\n", now_ms() - began);
}
