#!/bin/bash
. "$(dirname "$0")/../lib.sh"

starts() {
    early SIM_HOLD=1 "$@" under-way:1 churn:50 open:libneighbour.so let-go flags:4 getflags launch
    has out $'under-way:1 = 1\nchurn:50 = 0' $'getflags = 12\nlaunch = 1'
    counts calls "made " 1
}
for program in static shared stripped; do starts $program; done
starts sh -c 'static "$@"; true' sh
