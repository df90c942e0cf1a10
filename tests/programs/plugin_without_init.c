/* A plug-in that hands the program a function from its constructor. */
int cuMemFreeHost(void *memory);
extern int (*release)(void *memory);

static int free_pinned(void *memory)
{
    return cuMemFreeHost(memory);
}

__attribute__((constructor)) static void enrol(void)
{
    release = free_pinned;
}
