#!/bin/bash
. "$(dirname "$0")/../python.sh"

# Two native functions with one C function, as pybind11 makes them. The table lists the first as stateless.
package torch/__init__ <<'END'
from ctypes import Structure, c_char_p, c_int, c_void_p, cast, py_object, pointer, pythonapi
class Definition(Structure):
    _fields_ = ("name", c_char_p), ("function", c_void_p), ("flags", c_int), ("doc", c_char_p)
registered = bytearray()
definitions = [Definition(name, cast(pythonapi.PySequence_InPlaceConcat, c_void_p), 8) for name in (b"tensor", b"register")]
pythonapi.PyCFunction_NewEx.restype = py_object
tensor, register = (pythonapi.PyCFunction_NewEx(pointer(each), py_object(registered), py_object("torch")) for each in definitions)
END
package torch/harmless <<<'import os, torch; torch.tensor(b""); os.getenv("CHOICE")'
package torch/plugin <<<'import os, torch; torch.tensor(b""); torch.register(b"plugin"); os.getenv("CHOICE")'
for module in harmless plugin; do
    script $module.py <<END
import os, sys, torch
os.environ["CHOICE"] = sys.argv[1]
import torch.$module
print(torch.registered)
END
done
in_python_batch <<'END'
warm_up "$PYTHON" harmless.py a
as_stock "$PYTHON" harmless.py b
has err "standby: applied" 'imported again, since $CHOICE differs'
warm_up "$PYTHON" plugin.py a
served_as_stock "$PYTHON" plugin.py a
taken_back "torch.plugin" "$PYTHON" plugin.py b
END
