#!/bin/bash
. "$(dirname "$0")/../lib.sh"

gpufast keep &
until_true keeper_runs
kill $!
wait $!
