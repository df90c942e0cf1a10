"""Stand-ins for the standard streams, of the launch's kinds, which show what an import does to them."""

import fcntl
import os
import struct
import sys
import termios
from select import select

from .host import first_launch, flush, new_file

FILE, PIPE, TERMINAL = range(3)
INPUT = b"\n"


def unread(descriptor: int) -> int:
    return int.from_bytes(fcntl.ioctl(descriptor, termios.FIONREAD, bytes(4)), sys.byteorder)


def stand_in(standard: int, kind: int, rows: int, columns: int) -> int:
    """Gives the other end."""
    if kind == TERMINAL:
        other, own = os.openpty()
        fcntl.ioctl(own, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
    elif kind == PIPE:
        other, own = os.pipe() if standard else os.pipe()[::-1]
    else:
        own = os.open(f"/proc/self/fd/{(other := new_file())}", os.O_RDWR)
    os.set_blocking(own, False)  # or an import that reads, or writes much, would wait for ever
    os.set_blocking(other, False)
    os.dup2(own, standard)
    os.close(own)
    if not standard:
        os.write(other, INPUT)
    return other


def describe() -> object:
    streams = sys.stdin, sys.stdout, sys.stderr
    return ([(id(stream), dict(vars(stream))) for stream in streams], sys.displayhook,
            [os.fstat(standard).st_ino for standard in range(3)])


class Streams:
    def __init__(self) -> None:
        self.others = [stand_in(standard, *kind) for standard, kind in enumerate(first_launch()[1])]
        self.before = describe()

    def trouble(self) -> str:
        if describe() != self.before:
            return "replaces a standard stream"
        flush()
        sys.stdout.flush()
        sys.stderr.flush()
        if self.has_output():
            return "prints"
        # A terminal's input arrives a moment after it was written, and a poll waits for that.
        return "" if select([0], [], [], 0)[0] and unread(0) else "reads stdin"

    def has_output(self) -> bool:
        return any(select([other], [], [], 0)[0] and unread(other) > 0 for other in self.others[1:])

    def close(self) -> None:
        for other in self.others:
            os.close(other)
