"""Usage: terminal.py SHELL... Types at an interactive shell: input, Ctrl-Z, fg and Ctrl-C."""

import os
import pty
import signal
import sys
import time

child, terminal = pty.fork()
if child == 0:
    os.environ["PS1"] = "ready> "
    os.execvp(sys.argv[1], sys.argv[1:])
signal.alarm(60)


def type_until(keys, expected):
    time.sleep(0.3)
    os.write(terminal, keys.encode())
    seen = ""
    while expected not in seen:
        text = os.read(terminal, 4096).decode()
        print(text, end="", flush=True)
        seen += text


for _ in range(2):
    type_until("static launch count\n", "count = 1")
type_until("static launch 'sh:read line; echo got-$line'\n", "launch = 1")
type_until("typed\n", "got-typed")
type_until("static launch sleep:50000\n", "launch = 1")
type_until("\x1a", "Stopped")
type_until("fg\n", "sleep:50000")
type_until("\x03", "ready> ")
type_until("echo status-$?\n", "status-130")
type_until("exit 0\n", "served")
sys.exit(os.waitpid(child, 0)[1])
