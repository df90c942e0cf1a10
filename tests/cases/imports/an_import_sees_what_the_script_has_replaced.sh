#!/bin/bash
. "$(dirname "$0")/../python.sh"

package other <<'END'
class Layer:
    def size(self): return 1
def attention(): return "stock"
def unused(): pass
options = {"fast": False}
END
package library <<<'from other import Layer, attention, options; FOUND = attention, Layer().size(), options["fast"]'
script <<<'import sys, other; exec(sys.argv[1] if sys.argv[1:] else ""); import library; print(library.FOUND[0](), library.FOUND[1:])'
in_python_batch <<'END'
warm_up job
for change in 'other.attention = lambda: "mine"' 'other.Layer.size = lambda self: 2' 'other.options["fast"] = True' \
    'sys.modules["other"] = type(sys)("stub"); vars(sys.modules["other"]).update(vars(other), attention=str)'; do
    served_as_stock job 'other.unused = None'
    taken_back "has changed" job "$change"
done
END
