#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy <<<'import sys; NAME = sys.argv[0]'
body='import sys, heavy, gpu; gpu.use_card(); print(heavy.NAME, sys.argv, sys.path[0], __name__, __package__, getattr(sys, "orig_argv", 0))'
mkdir -p project/inner "$SITE/tool"
for file in job.py project/inner/job.py project/__main__.py "$SITE/tool/__main__.py"; do echo "$body" >"$file"; done
printf '#!%s\n%s\n' "$(command -v "$PYTHON")" "$body" >console-script
printf '#!/usr/bin/env %s\n%s\n' "$PYTHON" "$body" >by-env
chmod +x console-script by-env
BODY=$body in_python_batch <<'END'
check() { warm_up "$@"; served_as_stock "$@" more words; has err "imports: applied"; }
check "$PYTHON" -B -X utf8 job.py
check "$PYTHON" -c "$BODY"
for module in job project.inner.job project tool; do check "$PYTHON" -m $module; done
check "$PYTHON" project
check ./console-script
check ./by-env
END
