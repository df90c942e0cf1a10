#!/bin/bash
. "$(dirname "$0")/../python.sh"

package torch/__init__ <<<$'def helper(): return "stock"\ndef optimizer():\n    from . import _dynamo, model\n    return _dynamo.SEEN'
package torch/_dynamo <<<'import os; from . import helper; SEEN = os.getenv("MODE"), helper()'
package torch/model <<<'import time; time.sleep(0.02)'
script <<<'import os, sys, torch; open("effect", "w"); exec(sys.argv[1] if sys.argv[1:] else ""); print(torch.optimizer())'
script plain.py <<<'import sys, torch; open("effect", "w"); print("torch._dynamo" in sys.modules, hasattr(torch, "_dynamo"))'
in_python_batch <<'END'
warm_up "$PYTHON" plain.py
as_stock job
has err "imports: skipped" && until_true is_idle
served_as_stock job
has err "(the library imports it later)"
served_as_stock "$PYTHON" plain.py

# There is no way back after the effect, so the run imports it again.
for change in 'torch.helper = lambda: "mine"' 'os.environ["MODE"] = "other"'; do
    as_stock job "$change"
    has err "imported again"
done
END
