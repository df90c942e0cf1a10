#!/bin/bash
. "$(dirname "$0")/../lib.sh"

mkdir -m 1333 site
as_user=()
[ $UID != 0 ] || as_user=(setpriv --bounding-set '-dac_override,-dac_read_search')
run "${as_user[@]}" gpufast report site
status_is 1
has err 'Set GPUFAST_REPORT=site/$USER'
