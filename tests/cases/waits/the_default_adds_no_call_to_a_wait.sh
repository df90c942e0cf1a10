#!/bin/bash
. "$(dirname "$0")/../lib.sh"

shimmed GPUFAST_EXIT=driver static launch:9000 event:9000 sync
lacks calls Query SetFlags
