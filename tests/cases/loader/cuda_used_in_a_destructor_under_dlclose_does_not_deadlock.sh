#!/bin/bash
. "$(dirname "$0")/../lib.sh"

same SIM_CONTEXT_MS=100 timeout 20 static open:libplugin.so putenv:PLUGIN_EARLY=1 set:0 sleep:20 close
has out "under the loader's lock: 0"
