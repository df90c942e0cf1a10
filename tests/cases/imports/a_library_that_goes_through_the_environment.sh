#!/bin/bash
. "$(dirname "$0")/../python.sh"

scan='import os; FOUND = [item for item in os.environ.items() if item[0].startswith("TQDM_")]'
package tqdm/utils <<<"$scan"
package library <<<'from tqdm.utils import FOUND'
script <<<'import library; print(library.FOUND)'
in_python_batch <<<'ROUND=1 warm_up job; ROUND=2 served_as_stock job; TQDM_DISABLE=1 taken_back "tqdm.utils looks for" job'

package library <<<'import os; FOUND = dict(os.environ).get("PARALLEL_SEQ")'
in_python_batch <<<'PARALLEL_SEQ=1 warm_up job; PARALLEL_SEQ=2 taken_back "library looks for" job'
