#!/bin/bash
. "$(dirname "$0")/../lib.sh"

for program in static shared; do
    same SIM_LOG= GPUFAST_LOG=debug GPUFAST_REPORT=r GPUFAST_KEEP=1ms $program small-stack:{set:0,churn:3,open:libplugin.so,pin:1,exit:9}
    status_is 9
done
