#!/bin/bash
# Usage: soak-records.sh BUILD RECORDS. Compacts so many one-line files of thirty days, beside jobs that
# write more, and kills it again and again. Each record must be counted once at every stage.
set -eu
build=$(realpath "$1") records=$2
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
export PATH=$build:$build/sim:$PATH LD_LIBRARY_PATH=$build/sim GPUFAST_KEEP=0 TIMEFORMAT='%1R s'

# Each has its number as its job, so that a record that is lost cannot make up for one that is doubled.
head -n 1 "$(dirname "$0")/fixtures/format-1.jsonl" | awk -v records="$records" -v folder="$folder" '{
    sub(/"time":[0-9]*/, "\"time\":%d"); sub(/"job":null/, "\"job\":\"old-%d\"")
    for (i = 0; i < records; i++) { file = folder "/" i ".jsonl"; printf $0 "\n", 86400 * (1 + i % 30), i >file; close(file) } }'
expected=$records
counts_all() {
    local counted
    counted=$(gpufast report --json "$folder" | jq .total.processes)
    [ "$counted" = "$expected" ] || { echo "FAIL: $counted records of $expected" && exit 1; }
}

echo "a report on $records files:" && time counts_all
kills=0 began=$SECONDS
for ((ms = 1 + records / 500; ; ms *= 2, kills++)); do
    seq 200 | GPUFAST_REPORT=$folder LD_PRELOAD=$build/libgpufast.so xargs -I{} static launch >/dev/null &
    status=0
    timeout --foreground -s KILL "${ms}e-3" gpufast report --compact "$folder" || status=$?
    wait $!
    expected=$((expected + 200))
    counts_all
    [ $status = 137 ] || break
done
echo "a report afterwards:" && time counts_all
distinct=$(cat "$folder"/1970-*.jsonl | grep -o '"job":"old-[0-9]*' | sort -u | wc -l)
echo "$records records, $kills kills, $((SECONDS - began)) s: $distinct distinct ones in the days' files"
[ "$status" = 0 ] && [ "$distinct" = "$records" ]
