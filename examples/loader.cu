// Usage: loader [MIB [free]]. Loads data through pinned memory, as training and analysis codes do.
#include "common.cuh"

static void report(const char *step, double began)
{
    fprintf(stderr, "%s: %.3f ms\n", step, now_ms() - began);
}

int main(int argc, char **argv)
{
    const size_t size = (argc > 1 ? strtoul(argv[1], nullptr, 10) : 4096) << 20;
    char *host = nullptr;
    char *card = nullptr;
    CHECK(cudaMalloc(&card, size));

    double began = now_ms();
    CHECK(cudaMallocHost(&host, size));
    report("allocate", began);
    for (size_t at = 0; at < size; at += 1 << 20) // stands for the data that is read
        host[at] = (char)(at >> 20 | 1);
    began = now_ms();
    CHECK(cudaMemcpy(card, host, size, cudaMemcpyHostToDevice));
    report("copy in", began);
    began = now_ms();
    CHECK(cudaMemcpy(host, card, size, cudaMemcpyDeviceToHost));
    report("copy out", began);
    printf("%d\n", host[size - (1 << 20)]);
    if (argc < 3) // most programs leave their memory to the exit
        return 0;

    began = now_ms();
    CHECK(cudaFreeHost(host));
    report("free", began);
    began = now_ms();
    for (int i = 0; i < 200; i++) {
        CHECK(cudaMallocHost(&host, 64 << 10));
        CHECK(cudaFreeHost(host));
    }
    report("200 small allocations", began);
}
