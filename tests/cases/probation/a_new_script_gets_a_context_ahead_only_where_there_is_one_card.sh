#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy </dev/null
script first.py <<<'import heavy'
for cards in 1 2; do
    rm -rf gpufast
    script <<<'import heavy'
    SIM_CARDS=$cards in_python_batch <<<'warm_up "$PYTHON" first.py; until_true has_parked; served_as_stock job'
    counts err "context made in" 1
    equal "$(count err "early: applied")" $((cards == 1))
done
