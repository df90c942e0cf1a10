#!/bin/bash
. "$(dirname "$0")/../lib.sh"

run LD_LIBRARY_PATH= gpufast doctor --json
status_is 0
json out '.gpu.cards | type == "array"'
