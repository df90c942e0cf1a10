#!/bin/bash
. "$(dirname "$0")/../lib.sh"

uses() { rm -rf r && shimmed GPUFAST_REPORT=r "${@:2}" && json r/* ".usage | $1"; } # FILTER COMMAND...

uses '.streams == 1 and .copy_streams == 1 and all(. != true)' static launch
uses '.streams == 6' static streams:5 launch
uses '.streams == 2' static launch per-thread
uses .forks_first static fork:sleep:1 count
uses '(.forks_first or .changes_variables_first) | not' static count fork:sleep:1 putenv:CUDA_X=1
uses .changes_variables_first static putenv:CUDA_VISIBLE_DEVICES=0 count
uses '.changes_variables_first | not' static putenv:CUDA_MODULE_LOADING=LAZY count
uses .changes_variables_first SIM_DRIVER=12010 static putenv:CUDA_MODULE_LOADING=LAZY count
uses .eager_loading env CUDA_MODULE_LOADING=EAGER static count
