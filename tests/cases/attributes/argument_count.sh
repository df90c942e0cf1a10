#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'printf("%d", argc)'
in_batch <<<'warm ./job one; equal "$(missed argument_count ./job one two)" 3'
