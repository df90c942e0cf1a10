#!/bin/bash
. "$(dirname "$0")/../lib.sh"

same GPUFAST_LOG=summary host libcudart.so.12
has err "defer: applied"
