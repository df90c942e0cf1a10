#!/bin/bash
. "$(dirname "$0")/../lib.sh"

same GPUFAST_SYNC=3:block static launch
has err "names card 3, but the program"
