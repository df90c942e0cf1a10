#!/bin/bash
. "$(dirname "$0")/../python.sh"

script </dev/null
package sitecustomize <<<'import sys; print("welcome", file=sys.stderr)'
in_python_batch <<<'warm_up job; as_stock job; has err "sitecustomize.py may print"'
echo 'import os, sys; sys.site = os.getenv("SITE_NAME")' >"$SITE/sitecustomize.py"
script <<<'import sys; print(sys.site)'
in_python_batch <<<'warm_up job; served_as_stock job; SITE_NAME=other as_stock job'
