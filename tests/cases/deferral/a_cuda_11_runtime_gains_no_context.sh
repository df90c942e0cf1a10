#!/bin/bash
. "$(dirname "$0")/../lib.sh"

for program in static shared; do
    shimmed SIM_RUNTIME=11080 $program set:0 flags:4 getflags
    has out "getflags = 12"
    lacks calls Retain
done
