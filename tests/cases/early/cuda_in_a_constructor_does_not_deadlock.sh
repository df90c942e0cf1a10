#!/bin/bash
. "$(dirname "$0")/../lib.sh"

early SIM_CONTEXT_MS=200 PLUGIN_EARLY=1 timeout 20 static under-way:1 open:libplugin.so
has out "open:libplugin.so = 1"
early SIM_CONTEXT_MS=200 MODULE_EARLY=1 timeout 20 static under-way:1 open:libmodule13.so
has out $'runtime 13000: 0 0\n'
early SIM_CONTEXT_MS=50 MODULE_EARLY=1 GPUFAST_ONLY=host timeout 20 host libmodule13.so
has out $'runtime 13000: 0 0\n= 101'
