#!/bin/bash
. "$(dirname "$0")/../lib.sh"

run static count 'sh:gpufast ab -r 2 -w 0 --back-to-back 0 --breakdown 0 true'
has err "other processes use the GPU (" "'static ("
