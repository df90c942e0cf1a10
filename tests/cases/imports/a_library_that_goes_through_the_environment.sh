#!/bin/bash
. "$(dirname "$0")/../python.sh"

scan='import os; FOUND = [item for item in os.environ.items() if item[0].startswith("TQDM_")]'
mkdir "$SITE/tqdm"
echo "$scan" >"$SITE/tqdm/utils.py"
script <<<'from tqdm.utils import FOUND; print(FOUND)'
in_python_batch <<<'ROUND=1 warm_up job; ROUND=2 SEED=3 served_as_stock job; TQDM_DISABLE=1 as_stock job'

package stranger <<<"${scan/TQDM_/OTHER_}"
script <<<'from stranger import FOUND; print(FOUND)'
in_python_batch <<<'warm_up job; PARALLEL_SEQ=2 served_as_stock job; OTHER_X=1 as_stock job; has err "stranger reads them all"'
