#!/bin/bash
. "$(dirname "$0")/../lib.sh"

with_tmpfs /tmp 'mkdir -m 777 /tmp/gpufast-0; gpufast keep'
has err "with mode 700"
