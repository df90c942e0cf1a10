"""A fast exit. Most of the interpreter's goes on collecting the libraries' objects, unless they are frozen.

But a frozen object keeps whatever it refers to, so the run's own might never be finalised. Where
any has something left to do, such as a file to flush, everything is thawed, and exit is as usual.
"""

import fcntl
import gc
import io
import os
import stat
import sys

from .host import thaw
from .libraries import NOTHING_TO_FINALISE
from .origins import is_own

GENERATOR = type(_ for _ in ())


def has_work_left(thing: object) -> bool:
    if isinstance(thing, GENERATOR):
        return thing.gi_frame is not None and is_own(thing.gi_code.co_filename)
    if isinstance(thing, (io.BufferedWriter, io.BufferedRandom)):
        try:
            return not thing.closed and thing is not getattr(sys.__stdout__, "buffer") and thing.fileno() != 2
        except (OSError, ValueError):
            return True
    return True


def has_finaliser(kind: type) -> bool:
    owner = next((base for base in type.mro(kind) if "__del__" in vars(base)), None)
    if not owner or str(owner.__module__).startswith(NOTHING_TO_FINALISE):
        return False
    return owner.__module__ != "_io" or kind.__module__ != "_io" or kind in (io.BufferedWriter, io.BufferedRandom)


def needs_finalising() -> str:
    """The class of an object that does, and is not frozen."""
    things = gc.get_objects()
    kinds = set(filter(has_finaliser, set(map(type, things))))
    found = (type(thing) for thing in things if type(thing) in kinds and has_work_left(thing)) if kinds else ()
    return next((f"{kind.__module__}.{kind.__name__}" for kind in found), "")


def written_files() -> set[tuple[int, int]]:
    """A native library may finish such a file when its object dies."""
    files = set()
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        try:
            status = os.fstat(descriptor)
            if stat.S_ISREG(status.st_mode) and status.st_nlink and fcntl.fcntl(descriptor, fcntl.F_GETFL) & 3:
                files.add((status.st_dev, status.st_ino))
        except OSError:  # that of the listing itself
            pass
    return files


class Freezer:
    def __init__(self) -> None:
        self.must_thaw = ""  # for what
        self.inherited: set[tuple[int, int]] = set()
        self.thresholds = gc.get_threshold()

    def pause(self) -> None:
        """Imports make little garbage, and collections take a good part of their time."""
        self.thresholds = gc.get_threshold()
        gc.set_threshold(0)

    def freeze(self) -> None:
        if not gc.get_threshold()[0]:
            gc.set_threshold(*self.thresholds)
        self.must_thaw = self.must_thaw or needs_finalising()
        gc.freeze()
        thaw(sys.modules["__main__"])
        thaw(vars(sys.modules["__main__"]))

    def note_inherited(self) -> None:
        self.inherited = written_files()

    def finish(self) -> None:
        if self.must_thaw or sys.flags.dev_mode or written_files() - self.inherited or needs_finalising():
            gc.unfreeze()
