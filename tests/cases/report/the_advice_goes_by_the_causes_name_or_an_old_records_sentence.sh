#!/bin/bash
. "$(dirname "$0")/../lib.sh"

advice() { # OUTCOME
    tail -n 1 "$OLD_RECORDS" | jq -c ".mechanisms.exit = {applied: false, $1}" >a.jsonl
    gpufast report --json a.jsonl | jq -r '.gained_little[] | "\(.cause_name): \(.try)"' >advice
}
advice 'reason: "in other words", cause: "exit-driver"'
has advice "exit-driver: unset GPUFAST_EXIT"
advice 'reason: "Slurm would wait for the helper"'
has advice "slurm-waits: run the sweep"
advice 'reason: "Slurm would wait for the helper", cause: "from-a-later-release"'
has advice "null: none"
