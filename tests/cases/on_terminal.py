"""Usage: on_terminal.py COLUMNS COMMAND... Runs it with a terminal as its stdout, and prints what it has shown."""

import fcntl
import os
import struct
import subprocess
import sys
import termios

outer, inner = os.openpty()
fcntl.ioctl(inner, termios.TIOCSWINSZ, struct.pack("4H", 24, int(sys.argv[1]), 0, 0))
child = subprocess.Popen(sys.argv[2:], stdout=inner)
os.close(inner)
try:
    while shown := os.read(outer, 4096):
        sys.stdout.buffer.write(shown)
except OSError:  # its last writer has gone
    pass
sys.exit(child.wait())
