#!/bin/bash
. "$(dirname "$0")/../python.sh"

native blas <<'END'
static pthread_t thread;
static _Atomic int runs;
static void *spin(void *unused) { while (runs) usleep(1000); }
static void end(void) { if (runs) runs = 0, pthread_join(thread, NULL); }
__attribute__((constructor)) static void start(void) { runs = 1, pthread_create(&thread, NULL, spin, NULL), pthread_atfork(end, NULL, NULL); }
END
script <<<'import blas'
job_is_served
lacks err "each standby imports for itself"
