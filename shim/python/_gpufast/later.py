"""Learns which modules the libraries import by themselves, later in a run.

This is the only part that works beside the user's code, so it imports nothing that is not loaded.
"""

import atexit
import os
import sys

from .host import files, listen, warn
from .origins import is_own

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType

FORMAT = "gpufast-imports 1"
VARIES = "*"
# What a run may change besides variables, whose names begin with "$".
FOLDER, PATH, STREAMS, GEVENT, HOOKS = "folder", "sys.path", "streams", "gevent", "sys.meta_path"
# These put a finder first in every run, before the script.
USUAL_FINDERS = ("_frozen_importlib", "_distutils_hack", "_virtualenv", "__editable__")


def digest(value: bytes | None) -> str:
    """The value may be a secret."""
    return "unset" if value is None else str(int.from_bytes(b"=" + value, "big") % 65521)


def replace_file(path: bytes, text: str) -> None:
    draft = b"%s.%d" % (path, os.getpid())
    try:
        with open(draft, "wb") as file:
            file.write(os.fsencode(text))
        os.replace(draft, path)
    except OSError:  # it is only a cache
        pass


class Learned:
    """The file. `sure` and `once` give for each module the package that imported it."""

    def __init__(self) -> None:
        try:
            with open(files()[0], "rb") as file:
                lines = os.fsdecode(file.read()).splitlines()
        except OSError:
            lines = []
        self.exists = lines[:1] == [FORMAT]
        rows = [row for line in lines if self.exists and len(row := line.split(" ")) == 3]
        self.sure, self.once, self.changes = ({name: value for kind, name, value in rows if kind == wanted}
                                              for wanted in ("sure", "once", "change"))

    def text(self) -> str:
        kinds = (("sure", self.sure), ("once", self.once), ("change", self.changes))
        return FORMAT + "\n" + "".join(f"{kind} {name} {rows[name]}\n" for kind, rows in kinds for name in rows)


def library_import(frame: FrameType | None) -> tuple[str, str]:
    """The outermost import that is under way below the user's code, and the package that began it."""
    module = package = ""
    while frame and not is_own(path := frame.f_code.co_filename):
        if frame.f_code.co_name == "_find_and_load" and path.startswith("<frozen importlib"):
            module, package = frame.f_locals["name"], ""
        elif module and not package and "importlib" not in path:
            package = str(frame.f_globals.get("__name__")).partition(".")[0]
        frame = frame.f_back
    return module, package


class Learner:
    def __init__(self) -> None:
        self.pid = os.getpid()
        self.imports: dict[str, str] = {}
        self.changes: dict[str, str] = {}
        self.path = sys.path[:]
        self.depends_on: Callable[[str], bool] = lambda change: False  # do the later imports that are done?

    def start(self) -> None:
        atexit.register(self.finish)
        listen(self.hear)

    def hear(self, event: str, arguments: tuple[object, ...]) -> None:
        module, package = library_import(sys._getframe().f_back)
        if event == "exec":
            if not module:
                self.look_around()
            elif package:
                if module not in self.imports:  # none of its code has run, so this is what it meets
                    self.imports[module] = package
                    self.look_around()
                self.look_for_hook()
        elif module:
            pass  # an import's own changes happen ahead with it
        elif event == "os.chdir":
            self.note(FOLDER, VARIES)
        elif event in ("os.putenv", "os.unsetenv") and isinstance(name := arguments[0], bytes):
            value = arguments[-1] if event == "os.putenv" and isinstance(arguments[-1], bytes) else None
            if value != os.environb.get(name):
                self.note("$" + os.fsdecode(name), digest(value))

    def meet_import(self) -> None:
        """One that was done ahead. This runs inside the import, which must not fail for it."""
        try:
            self.look_around()
            self.look_for_hook()
        except (AttributeError, IndexError, TypeError):  # the script has taken a part out of sys
            self.note(PATH, VARIES)

    def look_for_hook(self) -> None:
        """As pytest's, which rewrites its plug-ins, and warns of those that are loaded already."""
        if not getattr(sys.meta_path[0], "__module__", "").startswith(USUAL_FINDERS):
            self.note(HOOKS, VARIES)

    def look_around(self) -> None:
        if sys.path[:len(self.path)] != self.path:
            self.note(PATH, VARIES)
        if (sys.stdout, sys.stderr) != (sys.__stdout__, sys.__stderr__):
            self.note(STREAMS, VARIES)
        if "gevent.monkey" in sys.modules or "eventlet" in sys.modules:
            self.note(GEVENT, VARIES)

    def note(self, change: str, value: str) -> None:
        self.changes[change] = value if self.changes.get(change, value) == value else VARIES
        if self.depends_on(change):
            self.depends_on = lambda change: False
            self.changes[change] = VARIES
            self.save(False)
            warn(os.fsencode(f"this run changes {change}, but modules that its libraries import later are "
                             "loaded already, and may not follow. The profile is corrected; "
                             "GPUFAST_IMPORTS=off prevents this."))

    def finish(self) -> None:
        listen(None)
        if os.getpid() == self.pid:
            self.look_around()
            self.save(True)

    def save(self, ended: bool) -> None:
        """A module is sure once two runs in a row have imported it, or the only run has."""
        known = Learned()
        before = known.text()
        for change, value in self.changes.items():
            known.changes[change] = value if known.changes.get(change, value) == value else VARIES
        if ended:
            new = {name: package for name, package in self.imports.items() if name in sys.modules}
            known.sure = {name: package for name, package in {**known.sure, **new}.items() if name in sys.modules
                          and (name in known.sure or name in known.once or not known.exists)}
            known.once = {name: package for name, package in new.items() if name not in known.sure}
        if known.text() != before or not known.exists:
            replace_file(files()[0], known.text())
