#!/bin/bash
. "$(dirname "$0")/../python.sh"

# Each source leaves a mark if it runs. There are three runs: the first, stock's, and the one after.
script <<<'import library'
mkfifo pipe
while IFS='|' read -r cause source; do
    rm -f marks
    package library <<<"import ctypes, fcntl, os, socket, subprocess, sys; $source; open('$PWD/marks', 'a').write('.')"
    job_imports_itself "library $cause"
    is marks ...
done <<'END'
writes or makes a file (made)|open("made", "w").close()
writes or makes a file (folder)|ctypes.CDLL(None).mkdir(b"folder", 0o777); os.rmdir("folder")
prints|print("hello", flush=True)
prints|ctypes.CDLL(None).write(2, b"from C\n", 7)
reads stdin|os.read(0, 1)
starts a process|subprocess.run("true")
starts a thread|ctypes.CDLL(None).pthread_create(ctypes.byref(ctypes.c_long()), None, ctypes.CDLL(None).getuid, None)
takes a lock|file = open(__file__); fcntl.flock(file, fcntl.LOCK_SH); file.close()
uses a socket|server = socket.socket(); server.bind(("127.0.0.1", 0)); server.listen(); server.close()
opens a device or a pipe|os.close(os.open("pipe", os.O_RDWR))
sends a signal|os.kill(0, 0)
calls cuInit|import gpu; gpu.use_card()
END
