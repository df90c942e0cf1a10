"""The functions of host.c."""

from collections.abc import Callable
from types import CodeType
from typing import Any, NoReturn

# Facts.
def source(name: str, /) -> bytes: ...  # of one of these files, or of the table of libraries
def log(text: bytes, /) -> None: ...  # a line for GPUFAST_LOG=debug
def batch_file(name: str, /) -> bytes: ...  # a path in the batch's folder
def library_of(module: str, /) -> int: ...  # its row's bit, or 0 if it is not listed
def act_words() -> list[str]: ...  # by enum act_kind
def variables() -> list[bytes]: ...  # the C library's environ
def getenv(name: bytes, /) -> bytes | None: ...
def executable() -> bytes: ...  # as the launch has named it
def new_file() -> int: ...  # in memory
def flush() -> None: ...  # the C library's streams

# Python's objects.
# Neither callback is guarded. `before` may return a 1-tuple with the result, in the place of the call.
def wrap(function: Callable[..., object], before: Callable[..., object], after: Callable[..., object] | None,
         /) -> Callable[..., Any]: ...
def namespace(thing: object, /) -> dict[str, Any] | None: ...  # its real __dict__, without running its code
def class_changed(kind: object, /) -> None: ...
def subclasses_of(kind: type, mro: tuple[type, ...], /) -> dict[int, object] | None: ...  # CPython's own table
def thaw(frozen: object, /) -> None: ...
def deallocator_of(kind: type, /) -> bytes: ...  # the path of the library that frees its objects
def track(container: object, kind: int, /) -> None: ...  # containers are numbered in the order of these calls
def changed(thorough: bool, /) -> list[int]: ...  # since the last call; `thorough` compares the items of lists too
def forget() -> None: ...  # the tracked containers

# The guard of a template's imports.
def trace(on: bool, head_size: int, /) -> None: ...
def take_calls() -> tuple[list[CodeType], list[Any]]: ...  # the code that has run, and the built-in functions
def describe_file(path: bytes, is_listed: bool, /) -> bytes: ...  # a record for changed_file
def changed_file(records: bytes, /) -> bytes | None: ...  # the first path that differs from its record
def watch(verdict: int, bytecode: bytes, /) -> None: ...  # a refusal is written to the descriptor `verdict`
def unwatch() -> None: ...
def excuse(module: str, acts: int, /) -> None: ...  # the module that runs from now on, and what it may do
def take_notes() -> tuple[int, bytes, bytes]: ...  # the acts, the records of files, and watch.c's notes
def take_handler(signal: int, /) -> bytes: ...  # and puts back the earlier one
def set_handler(signal: int, action: bytes, /) -> None: ...
def keeper_of_arguments(searches: bool, /) -> bytes | None: ...  # a new library that holds argv
def refuse_import(why: bytes, /) -> NoReturn: ...

# Templates and standbys.
def fork() -> tuple[int, int]: ...  # a trial's pid, or 0 in the trial, and a socket between the two
def take_over(is_announced: bool, /) -> None: ...  # a trial becomes a template
def branch(parent: int, own: int, /) -> None: ...  # asks the server for a place of its own, or exits
def describe(own: int, has: int, needs: int, importing: int, needed_modules: int, /) -> None: ...
# Forks standbys until `other` can be read or a file of imports comes, which it returns with its addressee.
# Returns None in a standby.
def serve(other: int, /) -> tuple[int, int] | None: ...
def pass_imports(addressee: int, file: int, /) -> None: ...
def park() -> None: ...  # starts the driver, and tells the server
def await_job() -> tuple[list[bytes], bool]: ...  # its environment, and whether it is a Jupyter kernel
def refuse_job(cause: str, detail: bytes, /) -> None: ...
def quit(cause: str, detail: bytes, /) -> NoReturn: ...

# Runs.
def begin_probation(seconds: float, bytecode: bytes, /) -> None: ...
def pass_probation() -> None: ...
def forbid_exit(detail: bytes, /) -> None: ...  # while on probation: the launch would take the job back
def setback(kind: int, detail: bytes, /) -> None: ...  # with a detail, it does not return while on probation
def listen(listener: Callable[[str, bool, int], object] | None, hides: bool, /) -> None: ...  # to each import
def explain(module: str, why: bytes, /) -> None: ...  # the run imports it itself
def add_saved(seconds: float, /) -> None: ...
def send_imports(file: int, to_first: bool, /) -> None: ...  # to the run's template, or the interpreter's first
def stop(text: bytes, /) -> None: ...  # warns, and tells the server
def record_exit(why_thawed: bytes) -> int: ...
