#!/bin/bash
. "$(dirname "$0")/../lib.sh"

searching() { # HANDLE SUMMARY
    library libsearch.so -O2 -Wl,--no-as-needed -l:libcuda.so.1 <<<"int plugin_use() { return ((int (*)())dlsym($1, \"cuFromTheFuture\"))(); }"
    same SIM_CONTEXT_MS=100 GPUFAST_LOG=1 static open:./libsearch.so set:0 sleep:9 plugin
    has out "plugin = 0"
    has err "$2"
}
searching RTLD_DEFAULT "defer: applied"
searching RTLD_NEXT "exit: skipped: a library searched"
