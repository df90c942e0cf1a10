"""The environment, which exists twice: as os.environ, and as the C library's `environ`."""

import os
from os import putenv, unsetenv

from . import host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

TABLE: dict[bytes, bytes] = vars(os.environ)["_data"]
NAME_BYTES = b"ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
ONLY_NAMES = bytes(byte if byte in NAME_BYTES else 32 for byte in range(256))
SMALL_FILE, LARGEST_SEARCHED = 1 << 16, 8 << 20


def table_of(entries: Iterable[bytes]) -> dict[bytes, bytes]:
    """Makes a dict of NAME=VALUE entries. Of two with one name the first counts, as for getenv."""
    table: dict[bytes, bytes] = {}
    for name, equals, value in (entry.partition(b"=") for entry in entries):
        if equals:
            table.setdefault(name, value)
    return table


def differing(one: dict[bytes, bytes], other: dict[bytes, bytes]) -> list[bytes]:
    return [name for name in {**one, **other} if one.get(name) != other.get(name)]


def python_table() -> dict[bytes, bytes]:
    """Returns the dict inside os.environ, anew each time: a trial's spy, or the script, may have replaced it."""
    table = getattr(os.environ, "_data", None)
    if isinstance(table, dict):
        return table
    return {os.fsencode(name): os.fsencode(os.environ[name]) for name in os.environ}


def get(name: bytes) -> tuple[bytes | None, bytes | None]:
    return dict.get(python_table(), name), host.getenv(name)


def put(name: bytes, in_python: bytes | None, in_c: bytes | None) -> None:
    if in_python is None:
        python_table().pop(name, None)
    else:
        python_table()[name] = in_python
    if in_c != host.getenv(name):
        unsetenv(name) if in_c is None else putenv(name, in_c)


def put_all(wanted: dict[bytes, bytes]) -> None:
    for name in {*differing(wanted, table_of(host.variables())), *differing(wanted, dict(dict.items(python_table())))}:
        if name:
            put(name, wanted.get(name), wanted.get(name))


def with_prefixes(prefixes: tuple[bytes, ...], in_c: bool) -> dict[bytes, bytes]:
    table = table_of(host.variables()) if in_c else python_table()
    return {name: value for name, value in dict.items(table) if name.upper().startswith(prefixes)}


def mentioned_in(path: str) -> tuple[set[bytes], tuple[bytes, ...]]:
    """The names and the prefixes that a file may use, for code whose reads cannot be watched."""
    try:
        with open(path, "rb") as file:
            text = file.read(LARGEST_SEARCHED)
    except OSError:
        text = b""
    if len(text) == LARGEST_SEARCHED:
        return set(), (b"",)
    words = {word for word in set(text.translate(ONLY_NAMES).split()) if len(word) > 2 and word[:1].isalpha()}
    # A binary's code holds many short runs of capitals by chance, which are seldom between two NULs.
    words = {word for word in words if b"_" in word or (len(text) < SMALL_FILE and any(
        b"%c%s%c" % (quote, word, quote) in text for quote in b"'\"\0"))}
    return words, tuple(word for word in words if word.endswith(b"_") and len(word) > 3)
