#!/bin/bash
. "$(dirname "$0")/../python.sh"

package library <<<'import os; VALUE = os.getenv("CHOICE")'
script first.py <<<'import library'
script <<'END'
import os, signal, sys
def handle(*_):
    global goes_on; goes_on = print("caught", flush=True) or True
    exec(sys.argv[1])
signal.signal(signal.SIGUSR1, handle)
goes_on = print("started", flush=True)
os.chdir("waiting")
while not goes_on: pass
import library
END
mkdir waiting
in_python_batch <<'END'
is_waiting() { for folder in /proc/[0-9]*/cwd; do [ ! "$folder" -ef waiting ] || return 0; done; false; }
signalled() { # SIGNAL STATEMENT
    "$PYTHON" job.py "$2" >out 2>err &
    until_true is_waiting && kill -"$1" $! && status=0 && { wait $! || status=$?; }
    until_true eval '! is_waiting'
}
"$PYTHON" first.py & wait && until_true is_idle # in the background too, where SIGINT is ignored
signalled USR1 pass
status_is 0 && is out $'started\ncaught' && has err "imports: applied"
signalled TERM pass
status_is 143 && is out started
signalled KILL pass
status_is 137
# The job goes back to the launch, and the signal with it, as if it had come before any handler.
signalled USR1 'open("marks", "a")'
status_is 138 && is out ""
END
