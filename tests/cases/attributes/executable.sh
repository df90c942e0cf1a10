#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'puts("new")' && mv job new && job_that 'puts("old")'
in_batch <<'S'
warm ./job
mv new job
equal "$(missed executable ./job)" new
S
