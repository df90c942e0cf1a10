#!/bin/bash
. "$(dirname "$0")/../python.sh"

script <<<'import sys, library; exec(sys.argv[1] if sys.argv[1:] else "")'
# A capsule's destructor is no __del__, and shows whether exit has collected the library's cycle.
package library <<END
import ctypes
ctypes.pythonapi.PyCapsule_New.restype = ctypes.py_object
kept = [ctypes.pythonapi.PyCapsule_New(ctypes.c_void_p(1), None, ctypes.CDLL("$SITE/libwitness.so").collected)]
kept.append(kept)
END
library "$SITE/libwitness.so" <<<'void collected(void) { puts("collected"); }'
in_python_batch <<'END'
warm_up job
for harmless in "" "file = open('job.py')" "file = open('written', 'w'); file.close()" "done = (_ for _ in ()); list(done)" \
    "not_begun = (_ for _ in ())"; do
    outcome job "$harmless" >/dev/null
    lacks out collected
done
for work in "import os; os.open('written', os.O_WRONLY)" "import os; pipe = open(os.pipe()[1], 'w')"; do
    served_as_stock job "$work"
    has out collected
done
END
