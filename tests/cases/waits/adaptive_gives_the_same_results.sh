#!/bin/bash
. "$(dirname "$0")/../lib.sh"

each_scenario "same GPUFAST_SYNC=adaptive timeout 20 static" '/^# Waits/,$'
