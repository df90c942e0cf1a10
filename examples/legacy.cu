// A common shape in older codes: set up every card, read the input for 300 ms, then compute.
#include "common.cuh"

int main()
{
    int cards = 0;
    CHECK(cudaGetDeviceCount(&cards));
    const double began = now_ms();
    for (int card = 0; card < cards; card++) {
        CHECK(cudaSetDevice(card));
        CHECK(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
    }
    fprintf(stderr, "select loop: %.3f ms\n", now_ms() - began);
    host_work(300);
    for (int card = 0; card < cards; card++) {
        CHECK(cudaSetDevice(card));
        compute();
    }
}
