"""What stands in for parts of the interpreter while a template imports, to see what no system call shows."""

import atexit
import builtins
import os
import sys

from . import filters, host, renewals, variables
from .table import SCANNERS, excuses_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from types import CodeType, ModuleType
    from typing import Any

    from .parts import Filter
    from .recorder import Recorder
else:
    ModuleType = type(sys)

# The standard modules in which functions are replaced. Each trial imports them first, so that it can do that.
SPIED_MODULES = ("warnings", "logging", "tempfile", "inspect")
ARGUMENT_USES = """__getitem__ __setitem__ __delitem__ __iter__ __reversed__ __len__ __eq__ __ne__ __add__ __radd__
    __iadd__ __contains__ __repr__ append clear copy count extend index insert pop remove""".split()


def traced_variables(recorder: Recorder) -> dict[bytes, bytes]:
    scanners: set[CodeType] = set()

    def reader() -> tuple[str, CodeType]:
        frame = sys._getframe(2)
        while frame.f_back and frame.f_globals.get("__name__") in ("os", "collections.abc", "_collections_abc"):
            frame = frame.f_back
        return str(frame.f_globals.get("__name__")), frame.f_code

    class Traced(dict[bytes, bytes]):
        """Takes the place of the table inside os.environ and os.environb."""

        def __getitem__(self, name: bytes) -> bytes:
            if reader()[1] not in scanners:
                recorder.read_variable(name)
            return super().__getitem__(name)

        def __iter__(self) -> Iterator[bytes]:
            module, code = reader()
            scanners.add(code)
            recorder.scan_variables(SCANNERS.get(module, (b"",)), False, f"a variable that {module} looks for")
            return super().__iter__()

    return Traced(variables.TABLE)


def spied_arguments(recorder: Recorder) -> list[str]:
    def spy(method: str) -> Callable[..., object]:
        def use(self: list[str], *operands: object) -> object:
            if recorder.spies.is_on:
                recorder.act("arguments")
            return getattr(list, method, lambda *_: NotImplemented)(self, *operands)
        return use

    spied: list[str] = type("list", (list,), {method: spy(method) for method in ARGUMENT_USES})([""])
    return spied


def spied_main(recorder: Recorder) -> type:
    class Main(ModuleType):
        def __getattribute__(self, name: str) -> object:
            # inspect.getmodule looks at every module, and importlib at the one that it returns.
            if name not in ("__name__", "__class__", "__path__") and sys._getframe(1).f_globals.get(
                    "__name__") not in ("inspect", "importlib._bootstrap", "_frozen_importlib", None):
                recorder.act("main")
            return super().__getattribute__(name)

        def __setattr__(self, name: str, value: object) -> None:
            recorder.act("main")

    return Main


def spy_filter(recorder: Recorder) -> Filter:
    """A filter that matches, and so silences, each warning that would reach the script's own filters."""
    seen: dict[str, Any] = {}

    def see(what: str, value: object) -> bool:
        seen[what] = value
        if len(seen) == 3:
            frame = sys._getframe()
            while frame.f_back and frame.f_globals.get("__name__") != seen["module"]:
                frame = frame.f_back
            is_found = frame.f_back and seen["module"] != "__main__"
            recorder.segment.warned.append((seen["text"], seen["category"], seen["module"], frame.f_code.co_filename,
                                            frame.f_lineno, frame.f_globals if is_found else None))
            seen.clear()
        return True

    def pattern(what: str) -> object:
        return type("Pattern", (), {"match": lambda _, text: see(what, text)})()

    meta = type("Meta", (type,), {"__subclasscheck__": lambda _, category: see("category", category)})
    return "ignore", pattern("text"), meta("Any", (Warning,), {}), pattern("module"), 0


class Spies:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder
        self.originals: list[tuple[object, str, object]] = []
        self.is_on = True  # a library may keep a spy, which must then only pass its calls on
        self.arguments = spied_arguments(recorder)
        self.holders = 0
        self.filter = spy_filter(recorder)

    def count_new_holders(self) -> int:
        """Returns how many references to sys.argv have been added since the last call."""
        before, self.holders = self.holders, sys.getrefcount(self.arguments)
        return max(self.holders - before, 0)

    def replace(self, holder: object, name: str, spy: object) -> None:
        self.originals.append((holder, name, vars(holder)[name]))
        setattr(holder, name, spy)

    def wrap(self, holder: object, name: str, before: Callable[..., object] | None,
             after: Callable[..., object] | None = None) -> None:
        """`before` may return a 1-tuple with the call's result, and the function is then not called."""
        def while_on(callback: Callable[..., object] | None) -> Callable[..., object]:
            return lambda *given, **named: callback(*given, **named) if callback and self.is_on else None

        wrapped = host.wrap(getattr(holder, name), while_on(before), after and while_on(after))
        is_method = isinstance(holder, type) and type(vars(holder)[name]) is type(while_on)
        self.replace(holder, name, (lambda *given, **named: wrapped(*given, **named)) if is_method else wrapped)

    def install(self, first_filters: list[Filter]) -> None:
        recorder, importlib = self.recorder, sys.modules["_frozen_importlib"]
        self.wrap(importlib, "_find_and_load", recorder.enter, recorder.leave)
        self.wrap(importlib.BuiltinImporter, "find_spec", recorder.seek)
        self.wrap(builtins, "__import__", None, recorder.imported)
        self.wrap(atexit, "register", recorder.put_off(renewals.register, lambda function: function))
        self.wrap(atexit, "unregister", recorder.put_off(atexit.unregister, lambda _: None))
        table = traced_variables(recorder)
        self.replace(os.environ, "_data", table)
        self.replace(os.environb, "_data", table)
        for name in {"argv", "orig_argv"} & vars(sys).keys():
            self.replace(sys, name, self.arguments)
        sys.modules["__main__"].__class__ = spied_main(recorder)
        now = filters.current()
        now.insert(next((index for index, each in enumerate(now) if each in first_filters), len(now)), self.filter)

    def install_in(self, module: str) -> None:
        if module != "warnings":
            getattr(self, f"install_in_{module}")(sys.modules[module])

    def install_in_inspect(self, inspect: Any) -> None:
        """inspect.getmodule makes every module's __file__ absolute. Some modules, such as torch.ops, have a made-up
        relative one, and the working directory would count as an input of whichever import calls that first."""
        absolute = inspect.getabsfile

        def unguarded(thing: object, *rest: object, **named: object) -> tuple[object] | None:
            path = getattr(thing, "__file__", None) if issubclass(type(thing), ModuleType) else None
            return (absolute(thing, *rest, **named),) if type(path) is str and not path.startswith("/") else None

        self.wrap(inspect, "getabsfile", unguarded)

    def install_in_logging(self, logging: Any) -> None:
        """Notes each question to a logger as an input. The answer depends on how the script has set logging up."""
        def ask(logger: Any, level: int = 0) -> None:
            """With a level: whether it would log at that. Without: whether it has a handler."""
            # A logger that this very import has made is as it is now, whatever the script does.
            chain: list[dict[str, Any]] = []
            while logger:
                is_older = id(vars(logger)) in self.recorder.shelf.places.by_id
                chain.append(vars(logger) if is_older else {**vars(logger), "handlers": logger.handlers[:]})
                logger = logger.parent

            def question() -> object:
                threshold = next((each["level"] for each in chain if each["level"]), 0)
                if level and (level < threshold or level <= logging.root.manager.disable or chain[0]["disabled"]):
                    return None
                reached = next((index + 1 for index, each in enumerate(chain) if not each["propagate"]), None)
                return [type(handler) for each in chain[:reached] for handler in each["handlers"]]

            self.recorder.probe("the set-up of logging", question if level else lambda: bool(question()))
            self.recorder.collect()
            self.recorder.close_segment()  # what the import does to older loggers next comes after the question

        self.wrap(logging.Logger, "isEnabledFor", ask)
        self.wrap(logging.Logger, "hasHandlers", ask)

    def install_in_tempfile(self, tempfile: Any) -> None:
        """A TemporaryDirectory is made by each run that gets its module, and never by the template."""
        if hasattr(probe := tempfile._get_default_tempdir, "__code__"):
            # For good: the file with which it tests a directory is gone at once, and so is no effect.
            tempfile._get_default_tempdir = host.wrap(probe, lambda *given: (probe(*given),), None)
        name = "_gettempdir" if hasattr(tempfile, "_gettempdir") else "gettempdir"
        choose = getattr(tempfile, name)

        def ask() -> tuple[object]:
            """Keeps tempfile from caching its choice of a directory, since the run's $TMPDIR must decide that."""
            kept = tempfile.tempdir
            self.recorder.probe("the temporary directory", choose)
            answer, tempfile.tempdir = tempfile.tempdir, kept
            return (answer,)

        self.wrap(tempfile, name, ask)
        make = self.recorder.put_off(renewals.maker_of_temporaries(tempfile), lambda _: None)

        def put_off(*given: object, **named: object) -> object:
            if "write" in excuses_of(self.recorder.stack[-1][0]):  # it needs the directory now
                return None
            self.recorder.act("temporary")
            return make(*given, **named)

        self.wrap(tempfile.TemporaryDirectory, "__init__", put_off)

    def remove(self) -> None:
        self.is_on = False
        filters.replace([each for each in filters.current() if each is not self.filter])
        object.__setattr__(sys.modules["__main__"], "__class__", ModuleType)
        table = dict(dict.items(variables.python_table()))
        for holder, name, original in reversed(self.originals):
            setattr(holder, name, original)
        variables.TABLE.clear()
        variables.TABLE.update(table)
