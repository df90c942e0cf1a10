#!/bin/bash
. "$(dirname "$0")/../lib.sh"

names=$(sed -n 's/^ *X(\([a-z_]*\)).*/\1/p' "$SOURCE/common/batch/attributes.h")
[ "$(wc -w <<<"$names")" -gt 40 ]
for name in $names; do
    test -e "$CASES/attributes/$name.sh" || fail "$name has no test"
    has "$SOURCE/docs/standbys.md" "\`$name\`"
done
