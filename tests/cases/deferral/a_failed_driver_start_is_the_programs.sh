#!/bin/bash
. "$(dirname "$0")/../lib.sh"

same SIM_FAULT=cuInit:100 shared set:0 flags:4 last driver-alloc
has out -100
same LD_LIBRARY_PATH= stripped set:0 last
