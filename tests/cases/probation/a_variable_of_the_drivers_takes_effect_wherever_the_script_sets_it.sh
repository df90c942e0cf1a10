#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy </dev/null
package stranger <<<'import os; os.environ["CUDA" + "_VISIBLE_DEVICES"] = ""'
script first.py <<<'import heavy'
script <<<'import stranger, heavy, gpu; print(gpu.use_card())'
script plain.py <<<'import heavy, gpu, os; open("effect", "w"); os.environ["CUDA_VISIBLE_DEVICES"] = ""; print(gpu.use_card())'
in_python_batch <<'END'
warm_up "$PYTHON" first.py && until_true has_parked
served_as_stock job
has err "it sets a variable that the driver has read"
warm_up "$PYTHON" first.py && until_true has_parked
served_as_stock "$PYTHON" plain.py
END
