"""The Python side of the shim; docs/python.md explains it. The build embeds these files.

They run inside the user's interpreter, from 3.9 on, and must leave no trace there. So this file
loads the others past `sys.modules`, and compiles them without evaluating their annotations.
"""

import builtins
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType

FUTURE_ANNOTATIONS = 0x1000000

loaded: "dict[str, ModuleType]" = {}


def importer(name: str, scope: None = None, inner: None = None, names: "Sequence[str]" = (),
             level: int = 0) -> "ModuleType":
    return load(name) if level else __import__(name, None, None, names)


def load(name: str) -> "ModuleType":
    if name not in loaded:
        scope = vars(loaded.setdefault(name, type(sys)("_gpufast." + name)))
        scope["__builtins__"] = {**vars(builtins), "__import__": importer}
        exec(compile(loaded["host"].source(name), f"<gpufast {name}>", "exec", FUTURE_ANNOTATIONS), scope)
    return loaded[name]


def load_privately(name: str) -> "ModuleType":
    """A project may have an `ast.py` of its own, and a library may test `sys.modules`."""
    modules, path = set(sys.modules), sys.path[:]
    sys.path[:] = [entry for entry in path if entry.startswith(load("origins").STANDARD)]
    module = load(name)
    sys.path[:] = path
    for added in set(sys.modules) - modules:
        del sys.modules[added]
    return module


def learn(host: "ModuleType") -> None:
    """In a run that has no standby."""
    loaded["host"] = host
    load("later").Learner().start()


def prepare(host: "ModuleType", event: str, target: str) -> object:
    """Gives the template's function, which returns only in a standby that is to take a job.

    Its frame is the outermost, where an import may look for the script's name.
    """
    loaded.update({"host": host, "": type(sys)("_gpufast")})
    setattr(loaded[""], "host", host)
    path = target if event == "cpython.run_file" else "<string>"
    scope = {"__name__": "__main__", "serve": load_privately("template").serve, "arguments": (event, target)}
    scope.update({"__file__": path} if path is target else {})
    return eval(compile("lambda: serve(*arguments)", path, "eval"), scope)
