#!/bin/bash
. "$(dirname "$0")/../lib.sh"

for words in --help doctor 'ab -r 2 true' 'ab --help'; do
    run sh -c "gpufast $words >/dev/full"
    status_is 1
    has err "No space left"
done
