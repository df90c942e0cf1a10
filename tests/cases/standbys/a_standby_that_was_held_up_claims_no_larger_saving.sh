#!/bin/bash
. "$(dirname "$0")/../lib.sh"

# The first standby makes its context beside the run that has forked the template, and waits for the driver's lock.
job_that
in_batch <<'END'
SIM_CONTEXT_MS=10 ./job
SIM_CONTEXT_MS=2000 ./job && until_true has_parked
SIM_CONTEXT_MS=2000 served ./job
grep -E 'in all: saved about [0-9]{1,3} ms' err || fail "$(grep 'in all' err)"
END
