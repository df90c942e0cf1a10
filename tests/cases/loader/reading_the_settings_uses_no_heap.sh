#!/bin/bash
. "$(dirname "$0")/../lib.sh"

same GPUFAST_EARLY=on prober
has out $'heap 0\n'
