#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that
in_batch <<'S'
missed "no profile yet" ./job
missed "not being repeated" ./job
until_true has_parked
served ./job
S
