// What the examples share.
#pragma once

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

#define CHECK(call)                                                        \
    do {                                                                   \
        cudaError_t error = (call);                                        \
        if (error != cudaSuccess) {                                        \
            fprintf(stderr, "%s: %s\n", #call, cudaGetErrorString(error)); \
            exit(1);                                                       \
        }                                                                  \
    } while (0)

inline double now_ms()
{
    const auto now = std::chrono::steady_clock::now().time_since_epoch();
    return std::chrono::duration<double, std::milli>(now).count();
}

// Stands for reading and parsing input.
inline void host_work(int milliseconds)
{
    std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
}

static __global__ void answer(int *result)
{
    *result = 42;
}

static __device__ unsigned long long card_time_ns()
{
    unsigned long long now = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

static __global__ void busy_for(unsigned microseconds)
{
    const unsigned long long end = card_time_ns() + microseconds * 1000ULL;
    while (card_time_ns() < end)
        continue;
}

// Allocates, runs one kernel, and prints what it copies back.
inline void compute()
{
    int *device = nullptr;
    int result = 0;
    CHECK(cudaMalloc(&device, sizeof result));
    answer<<<1, 1>>>(device);
    CHECK(cudaMemcpy(&result, device, sizeof result, cudaMemcpyDeviceToHost));
    printf("%d\n", result);
}
