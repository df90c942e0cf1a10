#!/bin/bash
. "$(dirname "$0")/../python.sh"

export SIM_CARDS=2
script <<<'import os, gpu; print(gpu.use_card())'
in_python_batch <<'END'
warm_up job
until_true has_parked
script <<<'import os, gpu; os.environ["CUDA_VISIBLE_DEVICES"] = str(1); print(gpu.use_card())'
served_as_stock job
has out "card 1"
END
