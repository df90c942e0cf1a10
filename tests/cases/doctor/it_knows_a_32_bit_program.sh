#!/bin/bash
. "$(dirname "$0")/../lib.sh"

printf '\177ELF\1\1' >old
run gpufast doctor ./old
has out "it is a 32-bit program"
