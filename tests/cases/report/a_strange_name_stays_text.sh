#!/bin/bash
. "$(dirname "$0")/../lib.sh"

name=$'a"\\\n\xffé'
cp "$BUILD/sim/static" "$name"
shimmed GPUFAST_REPORT=reports "./$name" count
iconv -f utf8 -t utf8 reports/* >a.json
json a.json '.program == "a\"\\\n\ufffdé"'
