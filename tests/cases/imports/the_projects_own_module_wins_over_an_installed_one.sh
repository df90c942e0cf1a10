#!/bin/bash
. "$(dirname "$0")/../python.sh"

package datasets <<<'NAME = "installed"'
package trainer <<<'import importlib.util; HAS_EXTRA = bool(importlib.util.find_spec("extra"))'
script <<<'import trainer, datasets; print(datasets.NAME, trainer.HAS_EXTRA)'
in_python_batch <<'END'
warm_up job
echo 'NAME = "own"' >datasets.py
as_stock job
has out "own False"
warm_up job
touch extra.py
as_stock job
has out "own True"
END
