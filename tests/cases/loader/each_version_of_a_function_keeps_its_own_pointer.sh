#!/bin/bash
. "$(dirname "$0")/../lib.sh"

shimmed static set:0 sync reset retain:0 driver-reset:0
has calls "cuCtxSynchronize 0" "cuDevicePrimaryCtxReset 0" "cuDevicePrimaryCtxReset_v2 0"
