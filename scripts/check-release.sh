#!/bin/sh
# Usage: check-release.sh FILE... Each needs glibc 2.17 at most, and has no RPATH or executable stack.
status=0
fail() { echo "$file: $1" >&2 && status=1; }
for file; do
    headers=$(readelf -W --dynamic --segments --version-info "$file") || exit
    newest=$(echo "$headers" | grep -o 'GLIBC_[0-9A-Z_.]*' | sort -V | tail -n 1)
    [ "$(printf '%s\n' "$newest" GLIBC_2.17 | sort -V | tail -n 1)" = GLIBC_2.17 ] || fail "needs $newest"
    ! echo "$headers" | grep -Eq 'RPATH|RUNPATH' || fail "has an RPATH"
    echo "$headers" | grep -q 'GNU_STACK.* RW ' || fail "has an executable stack"
    echo "$file: needs $newest"
done
exit $status
