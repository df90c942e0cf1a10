#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'if (*argv[1] == '\''s'\'') touch("began"), await_file("batch-is-over"), touch("ended")'
in_batch <<<'warm ./job warm; ./job stay >/dev/null 2>err & until_true test -e began'
touch batch-is-over
until_true grep -q "standby: applied" err
test -e ended
