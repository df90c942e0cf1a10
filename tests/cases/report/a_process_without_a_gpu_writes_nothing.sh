#!/bin/bash
. "$(dirname "$0")/../lib.sh"

shimmed GPUFAST_REPORT=reports prober
test ! -e reports
