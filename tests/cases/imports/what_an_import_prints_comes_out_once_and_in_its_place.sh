#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy </dev/null
script <<<$'import heavy\nprint("first")\nimport library, sys\nprint(file=sys.stderr)'
for noise in 'print("hello")' 'import sys; sys.stderr.write("no newline")' 'import ctypes; ctypes.CDLL(None).puts(b"from C")'; do
    package library <<<"$noise"
    job_imports_itself "(library "
done
