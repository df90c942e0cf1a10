#!/bin/bash
. "$(dirname "$0")/../python.sh"

mkdir src
script <<<'import sys; print(hasattr(sys, "customized"))'
in_python_batch <<'END'
export PYTHONPATH=$PYTHONPATH:$PWD/src
warm_up job
served_as_stock job
echo 'import sys; sys.customized = True' >src/sitecustomize.py
as_stock job
has out True
END
