#!/bin/bash
. "$(dirname "$0")/../kernels.sh"

listed() { grep -c '^[0-9]' gpufast/*.kernels; }
fast ./images 0 1 2 >/dev/null
equal "$(listed)" 3
fast ./images 1 >/dev/null
equal "$(listed)" 3
fast ./images 1 >/dev/null && fast ./images 1 >/dev/null
equal "$(listed)" 1
gpufast doctor --forget ./images
equal "$(echo gpufast/*)" "gpufast/*"
