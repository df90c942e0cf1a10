#!/bin/bash
. "$(dirname "$0")/../lib.sh"

ab -r 9 -c 'touch cleaned' --export-json a.json -- sh -c 'echo >>runs
    [ $(wc -l <runs) -lt 6 ] || { rm cleaned; setsid sleep 600 & echo $! >pid; kill -INT $PPID; wait; }'
has out "(3 runs)"
status_is 130
test -e cleaned
is_gone "$(<pid)"
json a.json '.complete == false'
