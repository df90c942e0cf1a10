#!/bin/bash
. "$(dirname "$0")/../lib.sh"

library libbare.so -O2 -nostartfiles <<<'int plugin_use() { return cuFromTheFuture(); }'
same SIM_CONTEXT_MS=100 GPUFAST_LOG=1 static count open:./libbare.so set:0 plugin
has out "plugin = 0"
has err "exit: skipped: a library could call the driver"
