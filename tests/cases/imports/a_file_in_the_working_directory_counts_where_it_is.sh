#!/bin/bash
. "$(dirname "$0")/../python.sh"

package library <<<'import os; STYLE = os.path.exists("plotrc") and open("plotrc").read()'
package heavy <<<'import os; FOLDER = os.getcwd()'
package other <<'END'
import inspect, sys, types
sys.modules["made"] = type("Made", (types.ModuleType,), {"__file__": "made.py"})("made")
HOME = inspect.getmodule((lambda: 0).__code__).__name__
END
script anywhere.py <<<'import other; print(other.HOME)'
script <<<'import library; print(library.STYLE)'
script place.py <<<'import heavy; print(heavy.FOLDER)'
mkdir plain styled && echo dark >styled/plotrc
in_python_batch <<'END'
from() (cd "$1" && "$PYTHON" "../$2")
warm_up job
served_as_stock from plain job.py
taken_back plotrc from styled job.py
warm_up from plain anywhere.py
served_as_stock from styled anywhere.py
warm_up from plain place.py
taken_back "the working directory differs" from styled place.py
END
