#!/bin/bash
. "$(dirname "$0")/../lib.sh"

library libworker.so <<'END'
void *work() { setenv("A", "1", 1); putenv("B=2"); unsetenv("A"); close(0); clearenv(); }
__attribute__((constructor)) void start() { pthread_t thread; pthread_create(&thread, 0, work, 0); pthread_join(thread, 0); }
int plugin_use() { return 4; }
END
works() { same "$@" timeout 20 host ./libworker.so && is out "= 4"; }
works
works GPUFAST=off GPUFAST_REPORT=r GPUFAST_EARLY=on
works GPUFAST_SKIP='*' GPUFAST_SYNC=block
