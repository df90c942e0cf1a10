#!/bin/bash
. "$(dirname "$0")/../lib.sh"

shimmed static count 'sh:gpufast keep -d --idle 300ms' sleep:1000 'sh:gpufast keep --status'
has out "a keeper is running"
