#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy <<<'LINE = 1'
package library <<<'import heavy'
script <<'END'
import sys, importlib.machinery
class Hook:
    def find_spec(self, name, *_):
        if name == sys.argv[1]:
            spec = importlib.machinery.PathFinder.find_spec(name)
            spec.loader.exec_module = lambda module: print("rewritten")
            return spec
if sys.argv[1:] == ["trace"]:
    sys.settrace(lambda frame, *_: print("traced") if frame.f_code.co_filename.endswith("heavy.py") else None)
elif sys.argv[1:]:
    sys.meta_path.insert(0, Hook())
import library
END
in_python_batch <<'END'
warm_up job
served_as_stock job nothing
taken_back "Hook would load heavy" job heavy
served_as_stock job
taken_back "a tracer" job trace
has out traced
END
