#!/bin/bash
. "$(dirname "$0")/../python.sh"

package tool <<<'VERSION = 1'
script <<<'import tool; print(tool.VERSION)'
in_python_batch <<'END'
warm_up job
sed -i 's/= 1/= 2/' "$SITE/tool.py"
as_stock job
has err "something has changed since its imports were done: $SITE/tool.py"
served_as_stock job
mkdir "$SITE/tool" && echo 'VERSION = 3' >"$SITE/tool/__init__.py"
as_stock job
END
