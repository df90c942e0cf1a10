#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that
in_batch <<<'warm ./job; pkill -TERM -s 0 gpufast-standby; served ./job'
