#!/bin/bash
# With SIM_HOLD, a call that waits before let-go is a violation.
. "$(dirname "$0")/../lib.sh"

for program in static shared; do
    for lock in 0 1; do
        shimmed SIM_CARDS=4 SIM_HOLD=1 SIM_GLOBAL_LOCK=$lock $program select-all under-way:4 count props getdev set:2 getdev \
            flags:1 peek last churn:50 let-go getflags malloc
        has out $'under-way:4 = 1\n' $'getdev = 2\nflags:1 = 0\npeek = 0\nlast = 0\nchurn:50 = 0\n' $'getflags = 9\nmalloc = 2\n'
        counts calls "without signals" 4
    done
done
