#!/bin/bash
. "$(dirname "$0")/../lib.sh"

ulimit -s 1000000
shimmed static set:0 sleep:100 malloc 'sh:awk "/^VmData/ { print \$2 < 50000 } /^Threads/ { print \$2 }" /proc/$PPID/status'
has out $'malloc = 0\n1\n1\n'
