#!/bin/bash
. "$(dirname "$0")/../lib.sh"

export GPUFAST_QUEUES=learned
ab --breakdown 1 --export-json a.json --level fast -- static launch
has out "gpufast (later runs"
json a.json '[.results[].run] == ["first", "later"] and .results[1].mechanisms.queues.applied'
ab --breakdown 1 --level fast --first-run -- static launch
has out "gpufast (first runs"
lacks calls "queues 2,"
equal "$(echo gpufast*)" "gpufast*"
