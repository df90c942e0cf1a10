"""What the interpreter's own start has read and changed, as by `site` and .pth files.

That ran before the template was forked, and so without the guard. Its inputs are therefore worked out afterwards, from
the files that it has run, and a standby refuses a launch for which one of them differs.
"""

import os
import sys

from . import filters, host, variables
from .recorder import file_of, is_standard
from .search import Search
from .shelf import Shelf
from .streams import ORIGINALS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

# A start that loads one of these gets no template: they must see, or patch, each module as it is imported.
TOOLS = {"coverage", "debugpy", "pydevd", "gevent", "eventlet"}
CUSTOMIZERS = ("sitecustomize", "usercustomize")


def decline(why: str) -> NoReturn:
    host.quit("python-unfit", os.fsencode(why))


def has_script_entry() -> bool:
    """Whether CPython has put the script's directory first in sys.path, as it always does for a ZIP file."""
    return not (sys.flags.isolated or getattr(sys.flags, "safe_path", False)) or sys.path[:1] == sys.argv[:1]


def has_output() -> bool:
    file, own = host.new_file(), os.dup(1)
    for number in 1, 2:
        os.dup2(file, number)
    host.flush()
    sys.stdout.flush()
    sys.stderr.flush()
    for number in 1, 2:
        os.dup2(own, number)
    size = os.fstat(file).st_size
    os.close(file)
    os.close(own)
    return size > 0


class Start:
    def __init__(self) -> None:
        del sys.path[:has_script_entry()]
        if tools := TOOLS & sys.modules.keys() or sys.gettrace() or sys.getprofile():
            decline(f"it runs under {min(tools) if isinstance(tools, set) else 'a tracer'}")
        if any(stream is not getattr(sys, f"__{name}__") for name, stream in ORIGINALS.items()):
            decline("its start replaces a standard stream")
        if has_output():
            decline("its start prints")
        self.search = Search()
        hooks = [f"{folder}/{name}" for folder, names in self.search.before.items() for name in names
                 if name.endswith((".pth", ".start"))]
        modules = [path for path in map(file_of, list(sys.modules.values())) if path.startswith("/")]
        self.code = hooks + [path for path in modules if not is_standard(path) or "customize" in path]
        for path in (path for path in self.code if "customize" in path):
            with open(path, "rb") as file:
                if b"print(" in (text := file.read()) or b".write(" in text:
                    decline(f"{path} may print")
        self.mentioned = [variables.mentioned_in(path) for path in self.code]
        user_site = getattr(sys.modules.get("site"), "USER_SITE", None) or "/"
        self.files = b"".join(host.describe_file(os.fsencode(path), False) for path in (
            *hooks, *modules, *sys.path, user_site, sys.prefix + "/pyvenv.cfg"))
        self.modules = {*sys.modules, *CUSTOMIZERS}
        with open("/proc/self/environ", "rb") as file:
            self.at_launch = variables.table_of(file.read().split(b"\0"))
        self.written = {name: variables.get(name) for table in (variables.TABLE, variables.table_of(host.variables()))
                        for name in variables.differing(self.at_launch, table)}
        os.chdir("/")

    def changed_file(self) -> str:
        for folder, entry in self.search.changes():
            if entry.endswith((".pth", ".start")) or entry.partition(".")[0] in self.modules:
                return f"{folder}/{entry}"
        return os.fsdecode(host.changed_file(self.files) or b"")

    def changed_variable(self, launch: dict[bytes, bytes]) -> bytes:
        return next((name for name in variables.differing(self.at_launch, launch) if name in self.written or any(
            name in names or name.startswith(prefixes) for names, prefixes in self.mentioned)), b"")

    @staticmethod
    def new_shelf() -> Shelf:
        shelf = Shelf()
        main = sys.modules["__main__"]
        shelf.places.leave_out(sys.modules, sys.path_importer_cache, variables.TABLE, vars(os.environ),
                               vars(os.environb), vars(main), filters.current(), sys.argv)
        for name, module in shelf.older.items():
            shelf.places.adopt({name: module}, (), name.partition(".")[0], lambda *_: None)
        return shelf
