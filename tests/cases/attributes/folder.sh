#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'puts(getcwd(NULL, 0))'
mkdir other
in_batch <<<'warm ./job; equal "$(served env -C other ../job)" "$PWD/other"'
