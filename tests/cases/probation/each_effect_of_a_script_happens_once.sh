#!/bin/bash
. "$(dirname "$0")/../python.sh"

# The variable is set after the effect, so a run that had gone on would have the wrong value.
package library <<<'import os; VALUE = os.getenv("CHOICE")'
script first.py <<<'import library'
mkfifo pipe
cat >effects <<'END'
writes or makes a file|open("marks", "a").write("\n")
writes or makes a file|os.mkdir(f"made-{time.time_ns()}"); print(len(glob.glob("made-*")), os.rmdir(*glob.glob("made-*")))
writes or makes a file|open("there").close(); os.rename("there", "moved"); os.rename("moved", "there")
reads stdin|print(os.read(0, 2))
reads stdin|print(os.read(7, 2))
starts a process|os.system("echo >>marks")
starts a process|os.fork() or (open("marks", "a", 1).write("\n"), os._exit(0)); os.wait()
starts a thread|thread = threading.Thread(target=lambda: open("marks", "a").write("\n")); thread.start(); thread.join()
uses a socket|client = socket.socket(socket.AF_UNIX); print(client.connect_ex("there"))
takes a lock|fcntl.flock(open("there"), fcntl.LOCK_EX)
takes a lock|fcntl.lockf(open("there"), fcntl.LOCK_SH)
opens a device or a pipe|os.open("pipe", os.O_RDWR)
sends a signal|os.kill(os.getppid(), 0)
prints more than can be held|print("x" * 99999)
sleeps|time.sleep(0.01)
does not know|os.sync()
END
touch there
in_python_batch <<'END'
fed() { rm -f marks; echo abcdef | job 7< <(echo ghijkl); cat marks 2>&1; }
warm_up "$PYTHON" first.py
while IFS='|' read -r cause source; do
    script <<<"import fcntl, glob, os, socket, threading, time; print('before', flush=True); $source
os.environ['CHOICE'] = 'late'; import library; print(library.VALUE)"
    taken_back "$cause" fed
    gpufast status --release >/dev/null && warm_up "$PYTHON" first.py
done <effects
END
