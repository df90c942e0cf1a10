#!/bin/bash
. "$(dirname "$0")/../lib.sh"

export ASAN_OPTIONS=detect_leaks=0 # the command keeps its memory until it ends
program=$BUILD/address/sim/static
clean() { run setarch -R "$BUILD/address/gpufast" "$@" && lacks err Sanitizer "runtime error" && status_is 0; }

clean doctor --json "$program"
clean doctor "$program"
clean run -- "$program" launch
clean ab -r 2 --compare f --ignore x --variant A=b --export-json j --export-markdown m -- "$program" launch
clean tune -r 2 -o t -- "$program" launch
clean keep -d
clean keep --stop
mkdir r && head -n 1 "$OLD_RECORDS" | jq -c '.time = 1' >r/a.jsonl
clean report --compact r
clean report --by day r
