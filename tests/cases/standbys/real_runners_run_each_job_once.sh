#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'dprintf(open("done", O_WRONLY | O_APPEND | O_CREAT, 0600), "%s\n", argv[1])'
for n in {1..24}; do echo "add_test(t$n $PWD/job $n)"; done >CTestTestfile.cmake
for runner in "seq 24 | xargs -P4 -n1 ./job" "seq 24 | HOME=. parallel --will-cite -j4 ./job" "ctest -Q -j4"; do
    rm -f "done"
    in_batch <<<"$runner"
    equal "$(sort -n "done" | xargs)" "$(seq 24 | xargs)"
    has log "of them served by standbys"
done
