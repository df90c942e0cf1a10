#!/bin/bash
. "$(dirname "$0")/../lib.sh"

head -n 1 "$OLD_RECORDS" | awk '{ sub(/"job":[^,]*/, "\"job\":\"%d\""); for (i = 0; i < 100000; i++) printf $0 "\n", i }' >a.jsonl
ulimit -v 40000
run TERM=xterm script -qec 'gpufast report --by job --csv a.jsonl >table' /dev/null
has out "] 500/1000"
grep -q '^"(others)",80000,' table
