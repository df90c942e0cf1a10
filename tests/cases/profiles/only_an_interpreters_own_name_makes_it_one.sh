#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that
for name in julia_set perlin python_like; do
    cp job $name
    fast ./$name one && fast ./$name two
    has log "profile: applied"
done
for name in julia perl5.36.0 python3.13t lua-5.4; do
    cp job $name
    fast ./$name one && fast ./$name two
    has log "profile: skipped"
done
