#!/bin/bash
. "$(dirname "$0")/../python.sh"

export SIM_CARDS=2
package bitsandbytes <<<'import gpu; CARD = gpu.use_card()'
script <<<$'import os\nos.environ["CUDA_VISIBLE_DEVICES"] = "1"\nimport bitsandbytes\nprint(bitsandbytes.CARD)'
job_is_served '`import bitsandbytes` calls cuInit'
has out "card 1"
