#!/bin/bash
. "$(dirname "$0")/../lib.sh"

printf 'add_test(t%s static launch)\n' 1 2 >CTestTestfile.cmake
SIM_EXIT_MS=100 ab -- ctest
has out "stdout: the same"
status_is 0
