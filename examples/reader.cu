// Reads its input for 500 ms, and only then turns to the card.
#include "common.cuh"

int main()
{
    host_work(500);
    CHECK(cudaSetDevice(0));
    compute();
}
