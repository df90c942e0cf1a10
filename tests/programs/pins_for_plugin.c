/* Usage: pins_for_plugin before|after. Opens the plug-in then, and lets it free pinned memory. */
#include "tests/cases/gpu.h"

int cuMemHostAlloc(void **memory, size_t size, unsigned flags);
int (*release)(void *memory);

int main(int argc, char **argv)
{
    void *memory = NULL;
    use_card(0);
    if (argc > 1 && strcmp(argv[1], "before") == 0)
        dlopen("./plugin_without_init.so", RTLD_NOW);
    cuMemHostAlloc(&memory, 16 << 20, 0);
    dlopen("./plugin_without_init.so", RTLD_LAZY);
    printf("%d\n", release(memory));
}
