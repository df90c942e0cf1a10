#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that
in_batch --idle 2s <<'END'
warm ./job
held() { gpufast status --json | jq -e ".held | $1" >/dev/null; }
until_true held '.card_bytes == 0'
held '.host_bytes > 0'
# A run that was held up before cuInit would teach the next not to wait for a fork.
sed -i 's/^works_first .*/works_first 0/' gpufast/*.profile
served ./job
sleep 3.5 && held '.host_bytes > 0' # --idle never shortens a template's life
END
run gpufast batch --idle 0 true
status_is 2
