#!/bin/bash
. "$(dirname "$0")/../python.sh"

for name in torch library other; do package $name </dev/null; done
script <<<'import library, torch, other'
script less.py <<<'import library; open("effect", "w")'
script core.py <<<'import torch; open("effect", "w")'
script more.py <<<'import torch, library, other, heavy'
script maybe.py <<<$'import library\nif __file__ == "":\n    import torch, other\nopen("effect", "w")'
package heavy </dev/null
in_python_batch <<'END'
warm_up job
for name in less core maybe maybe; do served_as_stock "$PYTHON" $name.py; done
lacks err "took the job back"
as_stock "$PYTHON" more.py
has err "standby: applied" "heavy 0.0"
lacks err "torch 0.0"
END
