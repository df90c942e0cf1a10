"""What the shim gives to the Python side. shim/python/host.c has the functions."""

from collections.abc import Callable
from typing import NoReturn

def source(name: str, /) -> bytes: ...
def files() -> tuple[bytes, bytes, bytes]:
    """For the later imports, for the cause that `doctor` shows, and for the list of temporary files."""
def named_imports() -> bytes:
    """GPUFAST_IMPORTS."""
def first_launch() -> tuple[list[bytes], list[tuple[int, int, int]]]:
    """Its arguments, and of each standard stream the kind, rows and columns."""
def variables() -> list[bytes]:
    """The C library's `environ`."""
def listen(listener: Callable[[str, tuple[object, ...]], None] | None, /) -> None:
    """For the audit events that interpreter.c lists, and watch.c's: entropy, getpid, getppid, time and look."""
def watch(notes: int, /) -> None:
    """Has watch.c write to this descriptor; -1 pauses that, and -2 ends it."""
def flush() -> None:
    """The C library's streams."""
def thaw(frozen: object, /) -> None:
    """Takes one object out of what `gc.freeze` has frozen."""
def fork() -> int:
    """The child leads a process group, and dies with its parent until it calls `take_over`."""
def take_over() -> None:
    """Makes this process the template."""
def serve(news: Callable[[], bool], /) -> bool:
    """Gives True in each new standby, and False in the template once there is news."""
def park(with_driver: bool, /) -> None: ...
def await_job() -> tuple[list[bytes], list[bytes]]:
    """An equal launch's arguments and variables."""
def refuse(cause: str, detail: bytes, /) -> None: ...
def quit(cause: str, detail: bytes, /) -> NoReturn: ...
def record(cause: str, detail: bytes, seconds_saved: float, /) -> None: ...
def warn(text: bytes, /) -> None: ...
def new_file() -> int:
    """A descriptor from memfd_create, which some builds of Python lack."""
