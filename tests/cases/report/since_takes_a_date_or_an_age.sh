#!/bin/bash
. "$(dirname "$0")/../lib.sh"

jq -c '.time = (now - 7200 | floor)' "$OLD_RECORDS" >a.jsonl
for since in 1h 3h 2001-02-03 '2999-01-01 08:00'; do gpufast report --since "$since" --json a.jsonl | jq .total.processes; done >counted
is counted $'0\n2\n2\n0'
run gpufast report --since 2026-02-30 a.jsonl
status_is 2
run gpufast report absent
has err "cannot read absent"
