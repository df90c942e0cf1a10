"""The Python side of the shim; docs/architecture.md explains it. The build embeds these files.

They run inside the user's interpreter, from 3.9 on, and must leave no trace there. So this file
loads the others past `sys.modules`, with their own copy of the built-ins, and compiles them without
evaluating their annotations. interpreter.c calls describe_error and the last four functions, and has put `host` here.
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
    """Empties our modules at exit. C never frees this file's globals, so they would keep the run's objects alive."""
    while loaded:
        vars(loaded.popitem()[1]).clear()


def describe_error(error: "BaseException | None" = None) -> str:
    """Returns an exception, by default the one that is being handled, with its traceback in one line. The traceback
    module cannot be used, since it may be hidden."""
    error = error or sys.exc_info()[1]
    step, lines = error.__traceback__ if error else None, []
    while step:
        lines.append(f"{step.tb_frame.f_code.co_filename}:{step.tb_lineno}")
        step = step.tb_next
    return f"{error!r} at {' > '.join(lines[-6:])}"


vars(loaded[""]).update(unload=unload, describe_error=describe_error)


def serve() -> None:
    """Makes this process a template. Returns only in a standby that is to take a job."""
    load("standby").Standby.stand_by(load("template").Template().serve())


def begin_run() -> None:
    """Makes that standby's interpreter the launch's, just before the script is read."""
    load("run").begin(load("standby").Standby.current)


def is_question() -> object:
    """Whether the command that subprocess is about to start is allowed on probation."""
    return load("run").is_question()


def listen() -> None:
    """Begins to tell the template of a run's imports. It is for a run that has no standby."""
    load("steps").Steps().listen()
