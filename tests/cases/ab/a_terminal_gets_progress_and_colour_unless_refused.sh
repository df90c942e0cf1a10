#!/bin/bash
. "$(dirname "$0")/../lib.sh"

on_terminal=(script -qec 'gpufast ab -r 2 -w 0 --back-to-back 0 --breakdown 0 true' /dev/null)
run TERM=xterm NO_COLOR= "${on_terminal[@]}"
has out $'\033[1mstock'
run TERM=xterm NO_COLOR=1 "${on_terminal[@]}"
has out "] 3/4, 0:00 left"
lacks out $'\033[1m'
