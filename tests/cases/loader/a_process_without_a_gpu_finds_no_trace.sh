#!/bin/bash
. "$(dirname "$0")/../lib.sh"

same GPUFAST_LOG=debug GPUFAST_EXIT=bad GPUFAST_CARDS=all prober
has out $'heap 0\n' "default cuMemAlloc_v2: found 0, error 1" $'neighbour 111\n0\n1\n'
is err ""
is calls ""
