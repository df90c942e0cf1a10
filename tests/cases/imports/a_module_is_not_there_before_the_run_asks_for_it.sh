#!/bin/bash
. "$(dirname "$0")/../python.sh"

package other <<'END'
class Base: pass
hooks, table = [], {}
def solve(): return "exact"
END
package library <<'END'
import atexit, logging, sys, warnings, other
class Plugin(other.Base): pass
other.solve, other.Base.added = lambda: "approximate", 1
other.hooks.append(1); other.table["key"] = 1
warnings.filterwarnings("ignore", "library's")
logging.getLogger("library")
sys.path.append("/library")
atexit.register(print, "library's exit")
END
script <<'END'
import atexit, logging, sys, warnings, other
def look():
    print("library" in sys.modules, other.solve(), hasattr(other.Base, "added"), other.Base.__subclasses__(), other.hooks,
          other.table, warnings.filters[:2], list(logging.root.manager.loggerDict), sys.path[-1])
look()
other.hooks.append(0); warnings.simplefilter("once"); atexit.register(print, "script's exit")
if not sys.argv[1:]:
    import library
look()
END
sed -i 's/other.hooks.append(0); //' job.py
in_python_batch <<<'warm_up job; served_as_stock job; served_as_stock job never'
