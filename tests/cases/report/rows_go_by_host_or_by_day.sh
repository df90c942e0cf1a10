#!/bin/bash
. "$(dirname "$0")/../lib.sh"

jq -c '(.host = "b" | .time = 86400 * 366), (.host = "a" | .time = 86400 * 365 + 5)' "$OLD_RECORDS" >a.jsonl
run gpufast report --by host --json a.jsonl
json out '.by == "host" and ([.rows[] | [.name, .processes]] | sort == [["a", 2], ["b", 2]])'
run TZ=UTC gpufast report --by day --csv a.jsonl
equal "$(cut -d, -f1,2 out)" $'day,processes\n"1971-01-01",2\n"1971-01-02",2'
