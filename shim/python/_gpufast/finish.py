"""A fast exit. Most of the interpreter's goes on collecting the libraries' objects, unless they are frozen.

But a frozen object keeps whatever it refers to, so the run's own might never be finalised. They stay
frozen only if every object of the run's is known to have nothing left to do. Otherwise everything is
thawed, and exit is as it would be without us.
"""

import atexit
import gc
import os
import sys
from itertools import filterfalse

from . import describe_error, host, unload
from .places import of_class
from .recorder import is_standard
from .streams import ORIGINALS
from .table import IDLE, PLAIN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from .shelf import Shelf

GENERATOR = type(_ for _ in ())
REFERENCE = type(__import__("_weakref").ref(GENERATOR))
IO = sys.modules["_io"]


def name_of(kind: type) -> str:
    module = of_class(kind, "__module__")  # Cython's function types have a descriptor there
    return f"{module if isinstance(module, str) else 'cython'}.{of_class(kind, '__name__')}"


def may_act_at_death(kind: type, is_runs: bool) -> bool:
    if issubclass(kind, type) and "__del__" not in vars(kind):  # a class, whose death frees memory alone
        return False
    if kind is GENERATOR:  # a library's cannot hold a file or a lock, or the guard would have refused
        return is_runs
    for base in type.mro(kind):
        if name_of(base) in IDLE:
            return False
        if "__del__" in vars(base):
            return True
        library = os.fsdecode(host.deallocator_of(base)) if is_runs else ""
        if "libpython" not in library and not is_standard(library) and name_of(base).partition(".")[0] not in PLAIN:
            return True
    return issubclass(kind, REFERENCE) and is_runs


def has_work_left(thing: Any) -> bool:
    kind = type(thing)
    if kind is GENERATOR:  # one that has not begun, as in a decorator that contextmanager has made, has no `finally`
        return thing.gi_frame is not None and getattr(thing, "gi_suspended", thing.gi_frame.f_lasti >= 0)
    if issubclass(kind, REFERENCE):  # those of the libraries and of weak containers only tidy up
        module = str(getattr(thing.__callback__, "__module__", None) or "weakref").partition(".")[0]
        return module not in PLAIN
    if kind in (IO.FileIO, IO.BufferedReader, IO.BytesIO, IO.StringIO):
        return False
    if issubclass(kind, IO._IOBase) and isinstance(kind.__del__, type(IO._IOBase.__del__)):  # which calls close
        try:
            return not thing.closed and (kind not in (IO.TextIOWrapper, IO.BufferedWriter, IO.BufferedRandom) or (
                thing.writable() and not any(thing is own or thing is own.buffer for own in ORIGINALS.values())))
        except ValueError:  # it has been detached
            return False
    return True


def first_with_work(things: list[object], is_runs: bool) -> str:
    kinds = dict(zip(map(id, map(type, things)), map(type, things)))
    doubted = {key for key, kind in kinds.items() if may_act_at_death(kind, is_runs)}
    found = (thing for thing in things if id(type(thing)) in doubted and has_work_left(thing)) if doubted else ()
    return next((name_of(type(thing)) for thing in found), "")


def with_untracked(tracked: list[object]) -> list[object]:
    """Adds what the collector does not list: objects that hold no others, and containers of only such."""
    things, level = tracked[:], tracked
    while level := list(filterfalse(gc.is_tracked, gc.get_referents(*level))):
        things += level
    return things


def written_files() -> set[tuple[int, int]]:
    """Returns the regular files that are open for writing. A native library may write the end of one when its object
    is freed."""
    files = set()
    for name in os.listdir("/proc/self/fd"):
        try:
            status = os.fstat(int(name))
            is_regular, is_writable = status.st_mode >> 12 == 0o10, os.lstat(f"/proc/self/fd/{name}").st_mode & 0o200
            if is_regular and is_writable and status.st_nlink:
                files.add((status.st_dev, status.st_ino))
        except OSError:  # that of the listing itself
            pass
    return files


def flush_replaced_streams() -> None:
    """Flushes the original streams if the script has replaced them. CPython leaves that to their finalisers, which
    do not run while they are frozen."""
    for name in "stdout", "stderr":
        if getattr(sys, name) is not ORIGINALS[name] and not ORIGINALS[name].closed:
            getattr(getattr(sys, name), "flush", int)()
            ORIGINALS[name].flush()


class Freezer:
    def __init__(self) -> None:
        self.must_thaw = ""  # the class of a frozen object that has something to do
        self.inherited: set[tuple[int, int]] = set()
        self.shelf: Shelf | None = None
        atexit.register(self.finish)  # handlers run in reverse order, so this one runs last

    def freeze(self) -> None:
        self.must_thaw = self.must_thaw or first_with_work(gc.get_objects(), False)
        gc.freeze()
        host.thaw(sys.modules["__main__"])
        host.thaw(vars(sys.modules["__main__"]))

    def begin_run(self, shelf: Shelf) -> None:
        self.shelf = shelf
        self.inherited = written_files()

    def why_thaw(self, changed: Iterable[object]) -> str:
        if self.must_thaw or sys.flags.dev_mode:
            return self.must_thaw or "-X dev"
        if written_files() - self.inherited:
            return "a file that is open for writing"
        return first_with_work(with_untracked([*gc.get_objects(), *changed]), True)

    def finish(self) -> None:
        why = "an error"
        try:
            why = self.why_thaw(self.shelf.places.changed_ever()) if self.shelf else ""
            if not why:
                flush_replaced_streams()
        except Exception:
            host.log(os.fsencode(describe_error()))
        stays_frozen = self.shelf and host.record_exit(os.fsencode(why))
        if self.shelf and not stays_frozen:
            self.shelf.forget()
            gc.unfreeze()
        if not stays_frozen:
            host.listen(None, False)
            unload()
