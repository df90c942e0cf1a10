#!/bin/bash
. "$(dirname "$0")/../lib.sh"

mkdir -p r/deep
{
    printf '\xef\xbb\xbf' && sed 's/$/\r/' "$OLD_RECORDS"
    echo && head -c 99 "$OLD_RECORDS"
    printf '\n{"format":2}\n[1]\n' && head -c 9999999 /dev/zero
} >r/deep/a.jsonl
echo notes >r/README
run gpufast report r --json
json out '.total | .processes == 2 and .without_estimate == 2 and .saved_measured_seconds > 0.1'
json out '.skipped == {damaged: 3, newer: 1, unreadable: 0}'
json out 'any(.gained_little[]; .program == "stripped" and (.cause | test("is stripped")))'
run gpufast report r
has err "damaged lines 3"
