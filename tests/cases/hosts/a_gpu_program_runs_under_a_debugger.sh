#!/bin/bash
. "$(dirname "$0")/../lib.sh"

under() {
    logged "$@" static set:0 launch
    has out $'set:0 = 0\nlaunch = 1\n'
    has err "exit: skipped: a debugger"
    lacks err ==
}
under gdb -q -batch -ex run --args
under valgrind -q
