#!/bin/bash
. "$(dirname "$0")/../lib.sh"

run gpufast batch --keep 0 sh -c 'sleep 0.2; static count'
counts calls "cuInit 0 main" 1
