#!/bin/bash
. "$(dirname "$0")/../python.sh"

package matplotlib <<<'import os; STYLE = os.path.exists("plotrc") and open("plotrc").read()'
script <<<'import matplotlib; print(matplotlib.STYLE); open("result.txt", "w")'
in_python_batch <<'END'
warm_up job
touch other.txt other.py
served_as_stock job
for style in dark pale; do echo $style >plotrc; as_stock job; warm_up job; done
END
