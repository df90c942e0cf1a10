#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that
for n in {1..12}; do cp job "test$n" && fast "./test$n"; done
: >calls
in_batch <<<'for _ in 1 2; do for test in ./test*; do $test; done; done; sleep 0.3'
equal "$(count calls 'made 0')" 24
