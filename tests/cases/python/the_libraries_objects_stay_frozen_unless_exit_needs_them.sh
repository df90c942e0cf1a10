#!/bin/bash
. "$(dirname "$0")/../python.sh"

script <<'END'
import sys, library
def generator():
    try:
        yield
    finally:
        print("finally")
exec(sys.argv[1] if sys.argv[1:] else "")
END
# A capsule's destructor is no __del__, and shows whether exit has collected the library's cycle.
cat >"$SITE/library.py" <<'END'
import ctypes
ctypes.pythonapi.PyCapsule_New.restype = ctypes.py_object
kept = [ctypes.pythonapi.PyCapsule_New(ctypes.c_void_p(1), None, ctypes.CDLL("libwitness.so").collected)]
kept.append(kept)
END
library "$SITE/libwitness.so" <<<'void collected(void) { puts("collected"); }'
export LD_LIBRARY_PATH=$LD_LIBRARY_PATH:$SITE
in_python_batch <<'END'
warm_up job
for harmless in "" "file = open('job.py')" "file = open('written', 'w'); file.close()" "done = generator(); list(done)"; do
    outcome job "$harmless" >/dev/null
    lacks out collected
done
for work in "import os; os.open('written', os.O_WRONLY)" "waiting = generator(); next(waiting)" "import os; pipe = open(os.pipe()[1], 'w')"; do
    served_as_stock job "$work"
    has out collected
done
END
