// Usage: handshake none|kernel|value|copy|behind. One stream waits for a flag that other work sets
// in that way. Prints "released", or "gave up" after a second. With `behind`, a copy waits behind
// the kernel, and a copy in the other stream sets the flag.
#include <chrono>
#include <cstdio>
#include <cuda.h>
#include <string>

__global__ void wait_for(volatile int *flag, int *gave_up)
{
    for (long long began = clock64(); !*flag && !*gave_up;)
        *gave_up = clock64() - began > 2000000000LL;
}

__global__ void set(volatile int *flag)
{
    *flag = 1;
}

int main(int, char **argv)
{
    std::string way = argv[1];
    int *flag = nullptr;
    int *host = nullptr; // a flag, whether the kernel gave up, a 1, and room for a copy
    cudaMalloc(&flag, 2 * sizeof *flag);
    cudaMemset(flag, 0, 2 * sizeof *flag);
    cudaMallocHost(&host, 4 * sizeof *host);
    host[0] = host[1] = 0, host[2] = 1;
    cudaFuncAttributes unused; // a kernel that is loaded later would wait for the running one
    cudaFuncGetAttributes(&unused, reinterpret_cast<const void *>(wait_for)),
        cudaFuncGetAttributes(&unused, reinterpret_cast<const void *>(set));
    cudaDeviceSynchronize();

    cudaStream_t waiting = nullptr;
    cudaStream_t other = nullptr;
    cudaStreamCreateWithFlags(&waiting, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
    if (way == "value")
        cuStreamWaitValue32(waiting, (CUdeviceptr)host, 1, CU_STREAM_WAIT_VALUE_EQ);
    else if (way != "none")
        wait_for<<<1, 1, 0, waiting>>>(flag, host + 1);
    if (way == "behind")
        cudaMemcpyAsync(flag + 1, host + 3, sizeof *flag, cudaMemcpyHostToDevice, waiting);
    set<<<1, 1, 0, waiting>>>(flag + 1);

    if (way == "value")
        cuStreamWriteValue32(other, (CUdeviceptr)host, 1, 0);
    if (way == "kernel")
        set<<<1, 1, 0, other>>>(flag);
    if (way == "copy" || way == "behind")
        cudaMemcpyAsync(flag, host + 2, sizeof *flag, cudaMemcpyHostToDevice,
                        way == "copy" ? nullptr : other);
    auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
    while (cudaStreamQuery(waiting) == cudaErrorNotReady)
        if (std::chrono::steady_clock::now() > deadline)
            host[0] = host[1] = 1;
    puts(host[1] ? "gave up" : "released");
}
