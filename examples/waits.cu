// Usage: waits MICROSECONDS...  Launches and waits, again and again, for each kernel length.
// A length of 0 draws each kernel's from 5 µs to 50 ms, evenly in the logarithm.
#include "common.cuh"

#include <cmath>
#include <ctime>
#include <random>

static void measure(unsigned length)
{
    const unsigned count = length ? std::max(300000 / (length + 10), 20U) : 200;
    std::mt19937 random(1);
    const double began = now_ms();
    const clock_t cpu = clock();
    for (unsigned i = 0; i < count; i++) {
        const double drawn = 5 * std::pow(1e4, double(random()) / 4294967296.0);
        busy_for<<<1, 1>>>(length ? length : unsigned(drawn));
        CHECK(cudaStreamSynchronize(nullptr));
    }
    fprintf(stderr, "wait %u: %.5f ms\ncpu %u: %.5f ms\n", length, (now_ms() - began) / count,
            length, 1e3 * double(clock() - cpu) / CLOCKS_PER_SEC / count);
}

int main(int argc, char **argv)
{
    busy_for<<<1, 1>>>(1);
    CHECK(cudaDeviceSynchronize());
    for (int i = 1; i < argc; i++)
        std::thread(measure, atoi(argv[i])).join(); // a new thread has learnt nothing yet
}
