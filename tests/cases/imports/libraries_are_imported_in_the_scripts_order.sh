#!/bin/bash
. "$(dirname "$0")/../python.sh"

package torch </dev/null
package datasets <<<'import sys; HAS_TORCH = "torch" in sys.modules'
script <<<'import datasets, torch; print(datasets.HAS_TORCH)'
in_python_batch <<'END'
warm_up job
script <<<'import torch, datasets; print(datasets.HAS_TORCH)'
as_stock job
served_as_stock job
END
