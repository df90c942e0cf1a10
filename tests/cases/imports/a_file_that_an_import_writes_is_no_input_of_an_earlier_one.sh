#!/bin/bash
. "$(dirname "$0")/../python.sh"

package reader <<<'import os; os.path.exists("cache")'
package writer <<<'open("cache", "w").close()'
script <<<'import reader, writer'
in_python_batch <<<'warm_up job; for _ in 1 2; do served_as_stock job; done' # the stock run writes it anew
