#!/bin/bash
. "$(dirname "$0")/../lib.sh"

fast static sleep:60 launch
before=$(stat -c %i gpufast/*)
fast static sleep:60 launch
equal "$(stat -c %i gpufast/*)" "$before"
