#!/bin/bash
. "$(dirname "$0")/../lib.sh"

logged GPUFAST_REPORT=/dev/null/x static count
has err "cannot be written in /dev/null/x: Not a directory"
run gpufast doctor --report /dev/null/x
has out "GPUFAST_REPORT: /dev/null/x cannot be written"
