#!/bin/bash
. "$(dirname "$0")/../python.sh"

script <<<'import library; print(library.lib.answer())'
for source in 'syscall(SYS_getrandom, &key, 4, 0)' 'key = arc4random()' 'clock_gettime(CLOCK_REALTIME, &now), key = now.tv_nsec'; do
    native library <<<"#include <sys/syscall.h>
        #include <time.h>
        int key; struct timespec now; int answer(void) { return key; }
        __attribute__((constructor)) static void start(void) { $source; }"
    draws_differ "imports: skipped"
done

native library <<<'int count; char **words; int answer(void) { return *words[count - 1]; }
    __attribute__((constructor)) static void start(int argc, char **argv) { count = argc, words = argv; }'
job_imports_itself "keeps argv"

native library <<<'int Py_AtExit(void (*)(void)); static void finish(void) { puts("finished"); }
    int answer(void) { return Py_AtExit(finish); }'
echo 'lib.answer()' >>"$SITE/library.py"
job_imports_itself "calls Py_AtExit"
