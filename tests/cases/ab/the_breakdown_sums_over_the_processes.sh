#!/bin/bash
. "$(dirname "$0")/../lib.sh"

SIM_INIT_MS=100 ab --breakdown 1 --export-json a.json -- sh -c 'static count sleep:50; static count sleep:50'
json a.json '.results[0].phases | .driver_start >= 0.2 and .work >= 0.1'
