#!/bin/bash
. "$(dirname "$0")/../lib.sh"

mkdir gpufast
touch gpufast/notes.txt
(cd gpufast && printf '%016x.profile\n' {1..1500} | xargs touch -d '1 year ago' notes.txt)
(cd gpufast && printf '%016x.profile\n' {1501..2100} | xargs touch)
fast static launch
equal "$(find gpufast -name '*.profile' | wc -l)" 601
test -e gpufast/notes.txt
