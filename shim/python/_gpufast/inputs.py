"""What the imports have read: variables, files, sys.argv and `__main__`. A launch must have the same of each."""

import os
import re
import stat
import sys

from .host import first_launch, variables
from .libraries import COUNTERS, NATIVE_PREFIXES, READ_MAIN, VARIABLE_SCANNERS
from .origins import is_own, is_standard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from types import CodeType, ModuleType

    Calls = list[tuple[Callable[..., object], tuple[bytes, ...]]]
else:
    ModuleType = type(sys)

LARGEST_SEARCHED = 8 << 20
QUOTED_NAME = re.compile(rb"""[\0'"]([A-Z][A-Z0-9_]{2,})(?=[\0'"=])""")  # in source, or in a binary


def table_of(entries: Iterable[bytes]) -> dict[bytes, bytes]:
    """The first of two entries with one name counts, as for getenv."""
    table: dict[bytes, bytes] = {}
    for name, equals, value in (entry.partition(b"=") for entry in entries):
        if equals:
            table.setdefault(name, value)
    return table


def differing(one: dict[bytes, bytes], other: dict[bytes, bytes]) -> list[bytes]:
    return [name for name in {**one, **other} if one.get(name) != other.get(name)]


def contents(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read(LARGEST_SEARCHED)
    except OSError:
        return b""


class Variables:
    """The names that were read."""

    def __init__(self) -> None:
        self.names: set[str] = set()
        self.prefixes = set(NATIVE_PREFIXES)
        self.reader_of_all = ""

    def add(self, other: "Variables") -> None:
        self.names |= other.names
        self.prefixes |= other.prefixes
        self.reader_of_all = self.reader_of_all or other.reader_of_all

    def add_mentioned(self, path: str) -> None:
        """For code whose reads cannot be watched."""
        for word in map(bytes.decode, set(QUOTED_NAME.findall(contents(path)))):
            (self.prefixes if word.endswith("_") else self.names).add(word)

    def has(self, name: str) -> bool:
        return (name in self.names or name.upper().startswith(tuple(self.prefixes))
                or bool(self.reader_of_all and not f"{name}=".startswith(COUNTERS)))


class TracedVariables(dict[bytes, bytes]):
    """Takes the place of the table inside os.environ and os.environb."""

    read = Variables()
    scanners: set[CodeType] = set()

    @staticmethod
    def reader() -> tuple[str, CodeType]:
        frame = sys._getframe(2)
        while frame.f_back and frame.f_globals.get("__name__") in ("os", "collections.abc"):
            frame = frame.f_back
        return str(frame.f_globals.get("__name__")), frame.f_code

    def __getitem__(self, name: bytes) -> bytes:
        if self.reader()[1] not in self.scanners:
            self.read.names.add(os.fsdecode(name))
        return super().__getitem__(name)

    def __iter__(self) -> Iterator[bytes]:
        module, code = self.reader()
        self.scanners.add(code)
        if module in VARIABLE_SCANNERS:
            self.read.prefixes.update(VARIABLE_SCANNERS[module])
        else:
            self.read.reader_of_all = module
        return super().__iter__()


class Environment:
    def __init__(self) -> None:
        with open("/proc/self/environ", "rb") as file:
            self.at_launch = table_of(file.read().split(b"\0"))
        self.plain: dict[bytes, bytes] = vars(os.environ)["_data"]
        self.traced = TracedVariables(self.plain)
        self.install(self.traced)

    @staticmethod
    def install(table: dict[bytes, bytes]) -> None:
        vars(os.environ)["_data"] = vars(os.environb)["_data"] = table

    def python_table(self) -> dict[bytes, bytes]:
        return dict(self.traced.items())

    def difference(self, launch: dict[bytes, bytes], read: Variables) -> str:
        written = differing(self.at_launch, table_of(variables())) + differing(self.at_launch, self.python_table())
        for name in differing(self.at_launch, launch):
            if read.has(text := os.fsdecode(name)) or name in written:
                everything = read.reader_of_all and name not in written and text not in read.names
                return text + (f" ({read.reader_of_all} reads them all)" if everything else "")
        return ""

    def take(self, launch: dict[bytes, bytes]) -> Calls:
        """os.environ becomes the launch's, with what was set here. Gives the calls that do so for `environ`."""
        python, native = self.python_table(), table_of(variables())
        self.plain.clear()
        self.plain.update(launch)
        for name in differing(self.at_launch, python):
            self.plain[name] = python.get(name, b"")
            if name not in python:
                del self.plain[name]
        self.install(self.plain)
        changed = differing(self.at_launch, native)
        calls: Calls = [(os.putenv, (name, native[name])) for name in changed if name in native]
        return calls + [(os.unsetenv, (name,)) for name in changed if name not in native]


class Arguments(list[str]):
    """Takes the place of sys.argv. Its first word is the same in every launch."""

    was_read = False
    tested: dict[object, bool] = {}

    def __contains__(self, word: object) -> bool:
        return self.tested.setdefault(word, super().__contains__(word))


def spy_on(method: str) -> None:
    def spy(self: Arguments, *operands: object) -> object:
        if not (method in ("__getitem__", "__setitem__") and operands[0] == 0):
            Arguments.was_read = True
        return getattr(list, method, lambda *_: NotImplemented)(self, *operands)
    setattr(Arguments, method, spy)


for operation in """__getitem__ __setitem__ __delitem__ __iter__ __reversed__ __len__ __eq__ __ne__ __add__ __radd__
                 __iadd__ __repr__ append clear copy count extend index insert pop remove""".split():
    spy_on(operation)
setattr(Arguments, "__bool__", lambda self: True)


class CommandLine:
    def __init__(self) -> None:
        words = first_launch()[0]
        self.start = words[:len(words) - len(sys.argv) + 1]
        self.real = {name: getattr(sys, name) for name in ("argv", "orig_argv") if hasattr(sys, name)}
        self.spies = {name: Arguments(real) for name, real in self.real.items()}
        vars(sys).update(self.spies)
        self.holders = self.count_holders()

    def count_holders(self) -> list[int]:
        return [sys.getrefcount(spy) for spy in self.spies.values()]

    def was_read(self) -> bool:
        return Arguments.was_read or self.count_holders() != self.holders

    def suits(self, words: list[bytes]) -> bool:
        rest = [self.real["argv"][0], *map(os.fsdecode, words[len(self.start):])]
        return words[:len(self.start)] == self.start and all(
            (word in rest) == found for word, found in Arguments.tested.items())

    def take(self, words: list[bytes]) -> None:
        self.real["argv"][1:] = map(os.fsdecode, words[len(self.start):])
        self.real.get("orig_argv", [])[:] = map(os.fsdecode, words)
        vars(sys).update(self.real)


class Main(ModuleType):
    """The class of `__main__` during an import. The script has put nothing there yet."""

    script = ""  # its __file__, if that is known
    used = ""

    def __getattribute__(self, name: str) -> object:
        if name == "__file__" and Main.script:
            return Main.script
        reader = sys._getframe(1)
        is_as_later = name in ("__name__", "__class__", "__path__") or (name == "__spec__" and Main.script)
        if not (is_as_later or is_standard(reader.f_code.co_filename)
                or str(reader.f_globals.get("__name__")).startswith(READ_MAIN)):
            Main.used = name
        return super().__getattribute__(name)

    def __setattr__(self, name: str, value: object) -> None:
        Main.used = name
        super().__setattr__(name, value)


def signature(path: str) -> tuple[int, ...]:
    """That of a folder says only that it is one."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return ()
    return (status.st_ctime_ns, status.st_ino, status.st_size) if stat.S_ISREG(status.st_mode) else (0,)


def listing(folder: str) -> set[str]:
    try:
        return set(os.listdir(folder)) - {"__pycache__"}
    except OSError:
        return set()


class Files:
    """Those that were read or looked for, and the folders that were listed."""

    def __init__(self) -> None:
        self.signatures: dict[str, tuple[int, ...]] = {}
        self.listings: dict[str, set[str]] = {}
        self.written: set[str] = set()
        self.modules_sought: set[str] = set()

    def add(self, paths: Iterable[str], folders: Iterable[str], read_from: int) -> None:
        for path in set(paths) - self.signatures.keys() - self.written:
            if "__pycache__" not in path and not path.startswith(("/proc/", "/sys/", "/dev/")):
                now = signature(path)
                is_cache = path.endswith(".pyc") and path.startswith(sys.pycache_prefix or "\0")
                if not is_cache:  # one that has changed since may have been read as it was before
                    self.signatures[path] = now if now < (read_from,) else (-1,)
        for path in self.written:
            self.signatures.pop(path, None)
        self.listings.update({folder: listing(folder) for folder in set(folders) - self.listings.keys()
                              if not folder.startswith(("/proc/", "/sys/", "/dev"))})

    def difference(self) -> str:
        for folder, before in self.listings.items():
            for name in listing(folder) ^ before:
                # Runs write their results beside the script, and that changes no import.
                is_sought = name.partition(".")[0] in self.modules_sought and (
                    "." not in name or name.endswith((".py", ".so")))
                if is_sought or name.endswith("-info") or not is_own(os.path.abspath(folder) + "/"):
                    return os.path.join(folder, name)
        return next((path for path, before in self.signatures.items() if signature(path) != before), "")


def loaded_files(modules: Iterable[str]) -> list[str]:
    files = (vars(module).get("__file__") for name in modules if isinstance(module := sys.modules[name], type(sys)))
    return [file for file in files if isinstance(file, str) and os.path.isabs(file)]


def start_up_files() -> list[str]:
    """The code that `site` has run, which nothing has watched."""
    hooks = [os.path.join(folder, name) for folder in sys.path for name in listing(folder) if name.endswith(".pth")]
    return hooks + [file for file in loaded_files(list(sys.modules)) if not is_standard(file)]
