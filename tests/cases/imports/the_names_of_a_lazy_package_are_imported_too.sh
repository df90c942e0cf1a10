#!/bin/bash
. "$(dirname "$0")/../python.sh"

package transformers/models <<<'Model = 1'
package transformers/__init__ <<'END'
def __getattr__(name):
    if name != "Model": raise AttributeError
    return __import__("transformers.models").models.Model
END
script <<<'from transformers import Model; print(Model)'
in_python_batch <<<'warm_up job; served_as_stock job; echo "Model = 2" >"$SITE/transformers/models.py"; as_stock job; has err "models.py has changed"'
