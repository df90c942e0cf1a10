#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that
in_batch <<'END'
for _ in 1 2; do ./job; done
until_true has_parked
./job
until_true has_parked
gpufast status >table
gpufast status --json >a.json
gpufast status --release --json >released.json
END
has table "     3       1 " "it has no profile yet (no-profile)" "try: run it again"
json a.json '.format == 1 and (.programs[0] | .name == "job" and .runs == 3 and .served == 1)'
json a.json '[.misses[] | [.cause, .count]] | sort == [["no-profile", 1], ["not-repeated", 1]]'
json a.json '.held | .standbys >= 1 and .card_bytes > 0 and .host_bytes > 0'
json released.json '.held == {standbys: 0, card_bytes: 0, host_bytes: 0}'

run gpufast status
status_is 3
has err "not inside gpufast batch"
