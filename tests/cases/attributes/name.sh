#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'char name[16]; prctl(PR_GET_NAME, name); printf("%s %s", name, program_invocation_short_name)'
ln -s job alias
in_batch <<<'warm ./job; equal "$(served ./alias)" "alias alias"'
