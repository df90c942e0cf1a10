"""Usage: terminal.py DIALOGUE SHELL... Types at an interactive shell, on a real terminal."""

import os
import pty
import signal
import sys
import time

child, terminal = pty.fork()
if child == 0:
    os.environ.update(PS1="ready> ", TERM="dumb")
    os.execvp(sys.argv[2], sys.argv[2:])
signal.alarm(120)


def type_until(keys, *expected):
    time.sleep(0.3)
    os.write(terminal, keys.encode())
    seen = ""
    while not all(text in seen for text in expected):
        text = os.read(terminal, 4096).decode()
        print(text, end="", flush=True)
        seen += text


def jobs():
    """Input, Ctrl-Z, fg and Ctrl-C."""
    for _ in range(2):
        type_until("static launch count\n", "count = 1")
    type_until("static launch 'sh:read line; echo got-$line'\n", "launch = 1")
    type_until("typed\n", "got-typed")
    type_until("static launch sleep:50000\n", "launch = 1")
    type_until("\x1a", "ready> ")
    type_until("fg\n", "sleep:50000")
    type_until("\x03", "ready> ")
    type_until("echo status-$?\n", "status-130")


def shell():
    """Those, and a pipe, cd, another environment and a rebuild."""
    jobs()
    type_until("echo ${GPUFAST_BATCH#*:} >folder; ps -o sid= $$ | tr -d ' ' >session\n", "ready> ")
    type_until("./job; ./job; sleep 1; echo warm-$?\n", "warm-0")
    type_until("./job | tr a-z A-Z\n", "BUILT-FIRST", "runs in a standby")
    type_until("rm job; cp rebuilt job; ./job\n", "built-again")
    type_until("export PATH=$PWD:$PATH; cd /; job; echo in-$PWD\n", "built-again", "in-/")
    type_until("gpufast status\n", "(in all)")


def python():
    """input, getpass, pdb, a progress bar and Ctrl-C, in a served script."""
    type_until("for _ in 1 2 3; do $PYTHON job.py; sleep 0.5; done; echo warm-$?\n", "warm-0")
    type_until("$PYTHON job.py ask\n", "name? ")
    type_until("ada\n", "word? ")
    type_until("hush\n", "got ada hush", "(Pdb) ")
    type_until("continue\n", "bar 50%")
    type_until("\x03", "(Pdb) ")
    type_until("quit\n", "imports: applied", "ready> ")


globals()[sys.argv[1]]()
type_until("exit 0\n", "served")
sys.exit(os.waitpid(child, 0)[1])
