#!/bin/bash
. "$(dirname "$0")/../lib.sh"

export SIM_CONTEXT_MS=10
test "$(grep -c '^[a-z]' "$SOURCE/tests/scenarios.txt")" -gt 40
each_scenario "same static"
each_scenario "same shared"
each_scenario "same GPUFAST=off stripped"
