#!/bin/bash
. "$(dirname "$0")/../lib.sh"

for program in static shared; do
    shimmed SIM_HOLD=1 $program flags:12 let-go getflags
    has out "getflags = 12"
    has calls cuDevicePrimaryCtxSetFlags
done
