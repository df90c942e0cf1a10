#!/bin/bash
. "$(dirname "$0")/../lib.sh"

printf 'GPUFAST_EXIT=reset\nGPUFAST_DEFER=off\nQUEUES=1' >saved
ab --exit driver --env-file saved -- sh -c 'echo $GPUFAST_EXIT$GPUFAST_DEFER$QUEUES. >>seen'
is seen $'.\ndriveroff1.\ndriveroff1.\n.'
