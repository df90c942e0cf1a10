#!/bin/bash
. "$(dirname "$0")/../python.sh"

for handler in end NULL; do
    library "$SITE/libblas.so" <<END
static pthread_t thread;
static _Atomic int runs;
static void *spin(void *unused) { while (runs) usleep(1000); }
static void end(void) { if (runs) runs = 0, pthread_join(thread, NULL); }
__attribute__((constructor)) static void start(void) { runs = 1, pthread_create(&thread, NULL, spin, NULL), pthread_atfork($handler, NULL, NULL); }
END
    package cv2 <<<"import ctypes; ctypes.CDLL('$SITE/libblas.so')"
    script <<<'import cv2'
    export GPUFAST_IMPORTS=cv2
    if [ $handler = end ]; then job_is_served; else job_imports_itself "leaves a thread that a fork would lose"; fi
done
