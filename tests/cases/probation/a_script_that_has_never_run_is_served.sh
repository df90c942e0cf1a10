#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy <<<'import json'
script first.py <<<'import heavy'
body='import sys, heavy; print(sys.argv, sys.path, __name__, __package__, getattr(sys, "orig_argv", 0), sys.executable, sorted(globals()))'
mkdir -p project/inner bin
for file in job.py project/inner/job.py project/__main__.py; do echo "$body" >"$file"; done
printf '#!%s\n%s\n' "$(command -v "$PYTHON")" "$body" >console-script
printf '#!/usr/bin/env %s\n%s\n' "$PYTHON" "$body" >by-env
chmod +x console-script by-env
BODY=$body in_python_batch <<'END'
from_pipe() { echo "$BODY" | "$PYTHON" - "$@"; }
from_file() { "$PYTHON" <job.py; }
elsewhere() (cd project && "$PYTHON" ../job.py "$@" | cat)
by_path() { PATH=$(dirname "$PYTHON"):$PATH "$(basename "$PYTHON")" job.py; }
warm_up "$PYTHON" first.py
for launch in job "$PYTHON -m job" "$PYTHON -mproject.inner.job" "$PYTHON -m project" "$PYTHON project" \
    ./console-script ./by-env from_pipe from_file elsewhere by_path; do
    served_as_stock $launch "two words" "" $'\xff'
done
served_as_stock "$PYTHON" -c "$BODY" -m

echo "def (" >>job.py
as_stock job
as_stock "$PYTHON" absent.py
sed -i '$d' job.py
served_as_stock job
END
