#!/bin/bash
. "$(dirname "$0")/../lib.sh"

needs mpirun
shimmed "${MPIRUN[@]}" -n 1 sh -c 'exec static set:0 launch exit:7 >failing' : -n 1 static set:0 sleep:9000
is failing $'set:0 = 0\nlaunch = 1'
status_is 7
