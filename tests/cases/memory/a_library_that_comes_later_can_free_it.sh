#!/bin/bash
. "$(dirname "$0")/../lib.sh"

needs_huge_pages
frees() { # HOW_IT_IS_OPENED WHERE_IT_LOOKS
    library late.so -Wl,--no-as-needed -l:libcuda.so.1 <<<"int release(void *p) { return ((int (*)())dlsym($2, \"cuMemFreeHost\"))(p); }"
    program_that_pins "printf(\"%d\", ((int (*)())dlsym(dlopen(\"./late.so\", $1), \"release\"))(p))"
    same GPUFAST_LOG=1 ./app
    has err "pinned: applied"
    is out 0
}
frees 'RTLD_LAZY | RTLD_DEEPBIND' 'dlopen("libcuda.so.1", RTLD_NOW)'
frees 'RTLD_NOW | RTLD_DEEPBIND' 'dlopen("libcuda.so.1", RTLD_NOW)'
frees 'RTLD_NOW | RTLD_DEEPBIND' RTLD_DEFAULT
frees RTLD_NOW RTLD_NEXT
