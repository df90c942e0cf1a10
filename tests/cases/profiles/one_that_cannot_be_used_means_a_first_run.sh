#!/bin/bash
. "$(dirname "$0")/../lib.sh"

for damage in 'echo junk >$f' ': >$f' "sed -i '1s/2/1/' \$f" 'truncate -s -9 $f' \
    "sed -i 's/^cards .*/cards /' \$f" 'rm $f; mkfifo $f' 'rm -r gpufast; touch gpufast'; do
    fresh
    fast static launch
    f=$(echo gpufast/*) sh -c "$damage"
    equal "$(fast static launch)" "launch = 1"
    has calls "queues 8,"
done
