#!/bin/bash
. "$(dirname "$0")/../lib.sh"

jq -c '.program = "=a\",\u001b[2J\u009b"' "$OLD_RECORDS" >a.jsonl
run gpufast report a.jsonl
has out $'  =a",?[2J??\n'
run gpufast report --csv a.jsonl
has out $'\n"\'=a"",?[2J'
