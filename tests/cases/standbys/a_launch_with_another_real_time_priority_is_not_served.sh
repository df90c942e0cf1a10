#!/bin/bash
. "$(dirname "$0")/../lib.sh"

chrt --rr 2 true || skip "no real-time priorities"
job_that
in_batch <<<'warm chrt --rr 1 ./job; missed scheduling chrt --rr 2 ./job; served chrt --rr 1 ./job'
