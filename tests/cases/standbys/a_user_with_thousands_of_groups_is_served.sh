#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that
built in_many_groups
./in_many_groups true || skip "the groups cannot be set"
in_batch <<<'warm ./in_many_groups ./job; served ./in_many_groups ./job'
