#!/bin/bash
. "$(dirname "$0")/../python.sh"

package quiet </dev/null
for noise in 'print("hello")' 'import warnings; warnings.warn("old", DeprecationWarning, 2)' \
    'import sys; sys.stderr.write("no newline")' 'import ctypes; ctypes.CDLL(None).puts(b"from C")'; do
    package loud <<<"$noise"
    script <<<$'import quiet\nprint("first")\nimport loud, sys\nprint(file=sys.stderr)'
    job_is_served 'job.py, line 3: `import loud` prints'
done
