#!/bin/bash
. "$(dirname "$0")/../python.sh"

needs c++
c++ -shared -fPIC "$SOURCE/tests/programs/destructors.cpp" -o "$SITE/libc10.so"
package library <<<"import ctypes; lib = ctypes.CDLL('$SITE/libc10.so')"
script <<<"import library; library.lib.use()"
in_python_batch <<'S'
warm_up job
equal "$(outcome job)" $'buffered\nmade later\nstatus 0'
has err "quick_exit: applied" "1 static destructors"
export GPUFAST_QUICK_EXIT=off
warm_up job
served_as_stock job
has out "made at load"
has err "quick_exit: skipped: GPUFAST_QUICK_EXIT=off"
S
