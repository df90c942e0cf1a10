#!/bin/bash
. "$(dirname "$0")/../lib.sh"

refused() { run gpufast batch --env-file <("${@:2}") -- echo ran && has err "$1" && status_is 2 && is out ""; }

refused "line 2: this is not NAME=VALUE" printf 'A=1\nrm -rf x\n'
refused "line 1: a quote is not closed" echo 'A="open'
refused "takes auto, handoff" echo GPUFAST_EXIT=soon
refused "no such setting" echo GPUFAST_EXTI=auto
refused "it is not text" head -c 9 /dev/zero
refused "over 1 MiB" yes A=1
