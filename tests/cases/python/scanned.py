"""Usage: scanned.py SOURCE_FOLDER. Checks what the scan makes of each script below, without the shim."""

import os
import sys
import types

host = types.ModuleType("host")
host.source = lambda name: open(f"{sys.argv[1]}/{name}.py", "rb").read()
loader = {}
exec(host.source("__init__"), loader)
loader["loaded"]["host"] = host
sys.path[0] = os.getcwd()
scan = loader["load"]("scan")
scan.PATH.extend(sys.path)

OWN = {
    "plain.py": "import csv\ndef helper(): return 1\ndef risky(): open('x')\n",
    "lab/__init__.py": "from . import inner\nfrom .other import helper\n",
    "lab/inner.py": "import abc\n",
    "lab/other.py": "def helper(): return 1\nif __name__ == '__main__':\n    open('x')\n",
    "lab/tool.py": "from .other import *\nhelper()\nimport zlib\n",
}
os.mkdir("lab")
for name, text in OWN.items():
    with open(name, "w") as file:
        file.write(text)

# Each is followed by `import json`, and says whether the scan gets that far.
PASSED_OVER = """
import os; x = os.path.join(os.getcwd(), 'a').upper()
import os; x = os.environ['HOME'], 'A' in os.environ, os.getenv('B', default=len('b'))
import argparse; p = argparse.ArgumentParser(); p.add_argument('-a', type=lambda s: s.split()); p.parse_args().a = 1
x = {}; x['a'] = [n for n in range(3)]; x.update(b=2)
import plain; plain.helper()
from lab import helper; helper()
from plain import risky; table = {'a': risky}
def f(a, b=1):|    return f(a) if b else a|f(1)
import functools|@functools.lru_cache(1)|def f(): open('x')
class A:|    x = 1|    def __init__(self): self.y = 2|A()
try:|    import absent|    open('x')|except ImportError:|    pass
from typing import TYPE_CHECKING|if TYPE_CHECKING:|    open('x')
def main():|    import abc|main()
"""
STOPS = """
open('x')
import os; os.environ['A'] = str(1)
import os; e = os.environ; e['A'] = 'b'
import os; os.getenv('A'); os.environ['A'] = 'b'
import os; os.getenv('A', open('x'))
import os; os.environ.update(dict(A='b'))
import sys; 'json' in sys.modules
import sys; sys.path.append('x')
import csv; limits = csv.excel; limits.delimiter = ';'
import plain; plain.risky()
from plain import risky; max([1], key=risky)
import argparse; argparse.ArgumentParser().add_argument('a', type=lambda s: open(s))
class A:|    def __init__(self): open('x')|A()
import threading|class A(threading.Thread): pass|A()
class A:|    x = open('x')
class A(open('x')): pass
@open|def f(): pass
def f(a=open('x')): pass
def print(): open('x')|print()
if len(''):|    import abc
with x: pass
def main():|    if len(''): return|    import abc|main()
def main():|    import abc|    yield|main()
def main():|    import abc|x = main()
try:|    x = int('a'); int('b')|except ValueError:|    open('x')
from . import nothing
"""


def steps(event, target):
    return [step.source for step in scan.Scan("cpython." + event, target).steps]


for cases, expected in (PASSED_OVER, True), (STOPS, False):
    for case in cases.strip().split("\n"):
        assert ("import json" in steps("run_command", case.replace("|", "\n") + "\nimport json")) == expected, case

assert steps("run_command", "import plain, lab.tool; from os import path, sep") == [
    "import csv", "import abc", "import zlib", "from os import path, sep"]
assert steps("run_module", "lab.tool")[-1] == "import zlib"
assert steps("run_command", """
import os
os.environ['A'] = os.environ['B'] = '1'
os.environ.setdefault('C', '2')
os.environ.update({'D': '3'}, E='4')
try:
    import abc
except ImportError:
    open('x')
else:
    import csv
finally:
    import zlib
os.environ['F'] = '5'
""") == ["import os", *(f"os.environ.__setitem__('{name}', '1')" for name in "AB"), "os.environ.setdefault('C', '2')",
         "os.environ.__setitem__('D', '3')", "os.environ.__setitem__('E', '4')", "import abc", "import csv",
         "import zlib"]
