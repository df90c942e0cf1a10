#!/bin/bash
. "$(dirname "$0")/../lib.sh"

run gpufast ab -r 2 --back-to-back 0 --export-json a.json --export-csv a.csv -- static launch
has out "Each level" $'\n  default  ' $'\n  fast     ' $'\n  max      '
json a.json '[.results[].arm] == ["stock", "gpufast"] and .levels.default == .results[1] and (.levels.max.times | length) == 3'
json a.json '.levels.fast.settings | index("GPUFAST_LEVEL=fast") != null'
equal "$(wc -l <a.csv)" 3

for asked in "--level default" "--variant A=b" "--levels 0" --first-run; do
    # shellcheck disable=SC2086
    run gpufast ab -r 2 --back-to-back 0 --breakdown 1 $asked -- static launch
    lacks out "Each level"
done
run gpufast ab -r 2 --back-to-back 0 -- static launch 'sh:echo $GPUFAST_LEVEL'
counts out "its results differ" 2
status_is 0
