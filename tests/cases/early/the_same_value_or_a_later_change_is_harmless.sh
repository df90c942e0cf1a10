#!/bin/bash
. "$(dirname "$0")/../lib.sh"

early CUDA_VISIBLE_DEVICES=0 static putenv:CUDA_VISIBLE_DEVICES=0 count putenv:CUDA_VISIBLE_DEVICES=5 launch
has out "launch = 1"
