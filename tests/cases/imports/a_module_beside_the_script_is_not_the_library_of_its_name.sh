#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy </dev/null
package datasets <<<'VALUE = "installed"'
echo 'VALUE = "own"' >datasets.py
script <<<'import heavy, datasets; print(datasets.VALUE)'
in_python_batch <<<'warm_up job; served_as_stock job; lacks err "took the job back"'
