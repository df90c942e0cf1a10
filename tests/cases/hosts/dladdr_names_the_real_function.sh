#!/bin/bash
. "$(dirname "$0")/../lib.sh"

program job <<'C'
static void show(void *function)
{
    Dl_info one, other;
    void *symbol;
    dladdr(function, &one), dladdr1(function, &other, &symbol, RTLD_DL_SYMENT);
    printf("%s %s %s\n", one.dli_fname, one.dli_sname, other.dli_sname);
}
int main(void)
{
    show(cuInit), show(cuLaunchKernel), show(dlsym(RTLD_DEFAULT, "cuMemAlloc_v2")), show(fclose);
}
C
equal "$(fast ./job)" "$(./job)"
