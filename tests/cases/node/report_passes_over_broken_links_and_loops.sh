#!/bin/bash
. "$(dirname "$0")/../lib.sh"

fast GPUFAST_REPORT=records/day static launch
ln -s self records/self && ln -s gone records/gone.jsonl && ln -s .. records/day/up && ln -s day records/latest
equal "$(gpufast report --json records | jq .total.processes)" 1
