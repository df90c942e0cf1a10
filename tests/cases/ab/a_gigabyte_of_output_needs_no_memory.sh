#!/bin/bash
. "$(dirname "$0")/../lib.sh"

ulimit -v 100000
ab -- head -c 1G /dev/zero
has out "stdout: the same"
