#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'puts("done")'
ulimit -n 1024
in_batch <<<'warm ./job; served ./job'
ulimit -n 1023
in_batch <<<'for _ in 1 2 3 4; do ./job; done >out'
counts out "done" 4
has log "they need ulimit -n 1024"
lacks log "standby: applied"
