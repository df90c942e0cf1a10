#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy </dev/null
script <<<'import os, sys; os.environ = None; import heavy; print("done")'
sed -i '$d' job.py
in_python_batch <<<'warm_up job; as_stock job'
echo 'import gc; del gc.freeze' >"$SITE/sitecustomize.py"
script <<<'import heavy; print("done")'
job_imports_itself "an error of gpufast's"
echo 'import os; del os.lstat' >"$SITE/sitecustomize.py"
in_python_batch <<<'warm_up job; taken_back AttributeError job'
