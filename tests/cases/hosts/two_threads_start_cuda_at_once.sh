#!/bin/bash
. "$(dirname "$0")/../lib.sh"

# One thread loads a library that uses CUDA, while the other makes the shim read its profile.
library libstart.so <<<'int start(void) { return cuInit(0); }'
program job -rdynamic <<'C'
/* A slow file system, so that the two are sure to meet. */
ssize_t readlink(const char *path, char *target, size_t size)
{
    usleep(100000);
    return readlinkat(AT_FDCWD, path, target, size);
}
static void *load(void *delay)
{
    usleep(atoi(delay));
    return dlopen("./libstart.so", RTLD_NOW);
}
int main(int argc, char **argv)
{
    pthread_t thread;
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    pthread_create(&thread, NULL, load, argv[1]);
    return ((int (*)(unsigned))dlsym(driver, "cuInit"))(0) || pthread_join(thread, NULL);
}
C
for delay in 20000 $(seq 0 10 400); do
    fast GPUFAST_EARLY=off ./job "$delay" || fail "status $? after $delay us"
done
