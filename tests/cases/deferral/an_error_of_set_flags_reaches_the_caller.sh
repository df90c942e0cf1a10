#!/bin/bash
. "$(dirname "$0")/../lib.sh"

export SIM_CONTEXT_MS=50 SIM_FAULT=cuDevicePrimaryCtxSetFlags:708
same shared flags:4
has out "flags:4 = -708"
same static set:0 flags:4
has out "flags:4 = -708"
