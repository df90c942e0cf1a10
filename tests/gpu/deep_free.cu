// The program pins memory. Then it opens this file's library, whose own static runtime frees it.
#include <cstdio>
#include <dlfcn.h>

extern "C" int release(void *memory)
{
    return cudaFreeHost(memory);
}

int main()
{
    void *memory = nullptr;
    if (cudaMallocHost(&memory, 64 << 20) != cudaSuccess)
        return 1;
    void *library = dlopen("./libdeep_free.so", RTLD_LAZY | RTLD_DEEPBIND);
    int result = reinterpret_cast<decltype(release) *>(dlsym(library, "release"))(memory);
    printf("cudaFreeHost = %d\n", result);
    return result;
}
