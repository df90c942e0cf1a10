#!/bin/bash
. "$(dirname "$0")/../python.sh"

script <<<'import os; del os.environb; os.putenv("NAME", "value"); print("done")'
job_is_served
echo 'import gc; del gc.freeze' >"$SITE/sitecustomize.py"
script <<<'print("done")'
in_python_batch <<<'warm_up job; as_stock job; has err "AttributeError" "freeze"'
