#!/bin/bash
. "$(dirname "$0")/../lib.sh"

library wrap.so <<<'int cuMemFreeHost(void *p) { return ((int (*)())dlsym(RTLD_NEXT, "cuMemFreeHost"))(p); }'
program_that_pins 'printf("%d", cuMemFreeHost(p))' ./wrap.so
same ./app
is out 0
