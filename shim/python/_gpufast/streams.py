"""The standard streams. A template's are not the run's, and a script may replace them, as pytest does."""

import sys
from os import fstat, isatty

from .places import DICT, NAMESPACE, STREAM_NAMES, Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .parts import Segment

ORIGINALS = {name: getattr(sys, name) for name in STREAM_NAMES}


def terminal_probe(number: int) -> Callable[[], object]:
    return lambda: (isatty(number), getattr(sys, STREAM_NAMES[number]).isatty())


def require_stream(segment: Segment, name: str) -> None:
    segment.probes.append((f"sys.{name}", lambda: getattr(sys, name) is ORIGINALS[name], True))


def keep_stream(segment: Segment, holder: Any, key: object, name: str) -> None:
    """An import has kept a stream, as a log handler does. The run puts its own there, where that can be done."""
    def swap(value: object) -> object:
        if type(value) is type(len) and getattr(value, "__self__") is ORIGINALS[name]:  # as sys.stderr.flush
            return getattr(getattr(sys, name), getattr(value, "__name__"))
        return getattr(sys, name) if value is ORIGINALS[name] else value

    def swap_defaults() -> None:
        holder.__defaults__ = holder.__defaults__ and tuple(map(swap, holder.__defaults__))
        named = holder.__kwdefaults__
        holder.__kwdefaults__ = named and {key: swap(value) for key, value in named.items()}

    if f"__{name}__" in segment.part.names:  # which of the two it has kept cannot be told
        require_stream(segment, name)
    elif isinstance(holder, Place) and holder.kind in (NAMESPACE, DICT):
        segment.actions.append(lambda: holder.put(key, swap(holder.get(key))))
    elif callable(holder):
        segment.actions.append(swap_defaults)
    else:
        require_stream(segment, name)


def reopen() -> None:
    """Sets the three objects up for the launch's descriptors, as CPython's create_stdio would have."""
    for number, stream in enumerate(ORIGINALS.values()):
        buffer = stream.buffer
        old = getattr(buffer, "raw", buffer)
        raw = type(old)(number, old.mode, False)  # the old one would remember whether it could seek
        raw.name = old.name
        if old is buffer:
            buffer = raw
        else:
            block = fstat(number).st_blksize
            default = sys.modules["_io"].DEFAULT_BUFFER_SIZE
            buffer.__init__(raw, max(min(block, 8 << 20), default) if sys.version_info >= (3, 14)
                            else block if block > 1 else default)
        is_unbuffered = stream.write_through
        stream.__init__(buffer, stream.encoding, stream.errors, "\n",
                        not is_unbuffered and (isatty(number) or number == 2), is_unbuffered)
