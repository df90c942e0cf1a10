"""The Python side of the shim; docs/architecture.md explains it. The build embeds these files.

They run inside the user's interpreter, from 3.9 on, and must leave no trace there. So this file
loads the others past `sys.modules`, with their own copy of the built-ins, and compiles them without
evaluating their annotations. interpreter.c calls the last four functions, and has put `host` here.
"""

import builtins
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType

FUTURE_ANNOTATIONS = 0x1000000

loaded: "dict[str, ModuleType]" = {"": type(sys)("_gpufast")}
setattr(loaded[""], "host", globals()["host"])


def importer(name: str, scope: None = None, inner: None = None, names: "Sequence[str]" = (),
             level: int = 0) -> "ModuleType":
    if level:
        for each in (each for each in names if not name and each not in vars(loaded[""])):
            setattr(loaded[""], each, load(each))
        return load(name)
    was_loaded = name in sys.modules
    module = sys.modules.get(name) or __import__(name)
    # Before 3.10 a second import of atexit would lose the handlers of the first.
    if not was_loaded and name != "atexit":
        del sys.modules[name]
    return module


BUILTINS = {**vars(builtins), "__import__": importer}


def load(name: str) -> "ModuleType":
    if name not in loaded:
        scope = vars(loaded.setdefault(name, type(sys)("_gpufast." + name)))
        scope["__builtins__"] = BUILTINS
        source = loaded[""].host.source(name)
        exec(compile(source, f"<gpufast {name}>", "exec", FUTURE_ANNOTATIONS, True), scope)
    return loaded[name]


def unload() -> None:
    """At exit. C keeps this file's globals for good, and they must keep nothing of the interpreter's alive."""
    while loaded:
        vars(loaded.popitem()[1]).clear()


setattr(loaded[""], "unload", unload)


def serve() -> None:
    """Makes this process a template. Returns only in a standby that is to take a job."""
    load("standby").Standby.stand_by(load("template").Template().serve())


def begin_run() -> None:
    """In that standby, just before the script is read."""
    load("run").begin(load("standby").Standby.current)


def is_question() -> object:
    """On probation, as subprocess starts a command."""
    return load("run").is_question()


def listen() -> None:
    """In a run that has no standby, at its first import of a listed library."""
    load("steps").Steps().listen()
