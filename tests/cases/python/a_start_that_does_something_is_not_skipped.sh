#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy </dev/null
script <<<'import heavy, os; os.system("ls -l /proc/$PPID/fd >>descriptors")'
echo 'import os; os.getenv("NEVER_SET") and print("welcome")' >"$SITE/sitecustomize.py"
in_python_batch <<<'warm_up job; as_stock job; has err "sitecustomize.py may print"'
echo 'import sys; sys.stdout.writelines(["welcome"])' >"$SITE/sitecustomize.py"
in_python_batch <<<'warm_up job; as_stock job; has err "start prints"'
in_python_batch <<<'export PYTHONUNBUFFERED=1; warm_up job; as_stock job; has err "its start writes something"'
lacks descriptors socket:
echo 'import os, sys; sys.site = os.getenv("SITE_NAME")' >"$SITE/sitecustomize.py"
script <<<'import heavy, sys; print(sys.site)'
in_python_batch <<<'warm_up job; served_as_stock job; SITE_NAME=other as_stock job; has err "may have read: SITE_NAME"'
