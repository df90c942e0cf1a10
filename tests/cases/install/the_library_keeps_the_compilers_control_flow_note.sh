#!/bin/bash
# One object without the note takes it from the library, and only the assembly could be one.
. "$(dirname "$0")/../lib.sh"

[ "$(uname -m)" = x86_64 ] || skip "CET is for x86-64"
make_here -C "$SOURCE" BUILD="$PWD" CFLAGS=-fcf-protection "$PWD/obj/shim/interpose/arch/x86_64.S.o"
run readelf -n obj/shim/*/*/*.o
has out "IBT, SHSTK"
