#!/bin/bash
. "$(dirname "$0")/../lib.sh"

export SIM_CARDS=3 SIM_EXCLUSIVE=6 SIM_TAKEN=2 SIM_PROHIBITED=1
same static set:0 last set:1 last set:2 malloc
has out $'set:1 = -46\nlast = 46\nset:2 = 0\nmalloc = 2'
same shared flags:4 getdev getflags
has out $'getdev = 2\ngetflags = 12'
