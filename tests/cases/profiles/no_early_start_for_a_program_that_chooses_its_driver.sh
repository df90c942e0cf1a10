#!/bin/bash
. "$(dirname "$0")/../lib.sh"

mkdir compat && cp "$BUILD/sim/libcuda.so.1" compat
library libusual.so <<<'void work(void) { use_card(0); }'
# shellcheck disable=SC2016
library libown.so -Wl,--disable-new-dtags,-rpath,'$ORIGIN/compat' <<<'void work(void) { use_card(0); }'
program job <<'C'
int main(int argc, char **argv)
{
    Dl_info driver;
    void *library;
    read_input();
    for (int i = 1; i < argc; i++)
        library = dlopen(argv[i], RTLD_NOW);
    ((void (*)(void))dlsym(library, "work"))();
    dladdr(dlsym(library, "cuInit"), &driver);
    puts(strstr(driver.dli_fname, "compat") ? "own" : "usual");
}
C
for libraries in ./libown.so "compat/libcuda.so.1 ./libusual.so"; do
    rm -rf gpufast
    # shellcheck disable=SC2086
    equal "$(fast ./job $libraries && fast ./job $libraries)" $'own\nown'
done

rm -rf gpufast
fast ./job ./libusual.so && fast ./job ./libusual.so
has log "early: applied"
fast GPUFAST_LOG=off ./job ./libown.so
has log "it loads another libcuda.so.1"
equal "$(fast ./job ./libown.so)" own
