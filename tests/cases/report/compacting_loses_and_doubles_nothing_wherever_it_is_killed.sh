#!/bin/bash
. "$(dirname "$0")/../lib.sh"

needs strace
export TZ=UTC
leave() { head -n 1 "$OLD_RECORDS" | jq -c ".time = $2 | .job = \"$1\"" >"r/$1.jsonl"; } # NAME TIME
jobs_seen() { gpufast report --by job --csv r 2>/dev/null | cut -d, -f1,2 | sort; }
mkdir -p r/user
leave earlier 86400
gpufast report --compact r
leave a 86401 && leave b 86402 && leave c 200000 && leave user/d 86400 && leave today '(now | floor)'
head -c 99 "$OLD_RECORDS" >r/being-written.jsonl
expected=$(jobs_seen)
mv r start

for call in mkdirat '/^rename' unlinkat fsync write; do
    for turn in {1..12}; do
        rm -rf r && cp -r start r
        strace -o /dev/null -e "inject=$call:signal=KILL:when=$turn" gpufast report --compact r && break
        equal "$(jobs_seen)" "$expected"
        gpufast report --compact r
        equal "$(jobs_seen)" "$expected"
    done
done 2>/dev/null >&2
equal "$(jobs_seen)" "$expected"
equal "$(cd r && find . -mindepth 1 ! -name '*.lock' | sort | xargs)" \
    "./1970-01-02.jsonl ./1970-01-03.jsonl ./being-written.jsonl ./today.jsonl ./user ./user/1970-01-02.jsonl"
