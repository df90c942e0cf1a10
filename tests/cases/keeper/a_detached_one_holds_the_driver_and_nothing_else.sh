#!/bin/bash
. "$(dirname "$0")/../lib.sh"

equal "$(gpufast keep --detach 7>lock 2>&1)" ""
readlink /proc/"$(keeper_pid)"/{fd/*,cwd} >held
equal "$(tail -n 1 held) $(stat -c %a /tmp/gpufast-$UID)" "/ 700"
gpufast keep --stop
lacks held "$PWD" socket
has calls cuInit
lacks calls Retain
run gpufast keep --status
has out "no keeper is running"
status_is 3
