#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy </dev/null
echo 'VALUE = 1' >own.py
script <<'END'
import ctypes, os, signal, socket, sys, tempfile
sys.dont_write_bytecode = False
import own
sys.dont_write_bytecode = True
os.makedirs("site-packages", exist_ok=True)
with tempfile.TemporaryFile() as file:
    file.write(b"hidden")
socket.socket().bind(("127.0.0.1", 0))
signal.signal(signal.SIGUSR1, lambda *_: print("caught"))
blocked = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGSYS])
signal.raise_signal(signal.SIGUSR1)
action = ctypes.create_string_buffer(b"unset", 256)
print(ctypes.CDLL(None).sigaction(signal.SIGSYS, None, action), action.raw[:8])
os.chdir("/"); print(os.getcwd(), flush=True); print("on stderr", file=sys.stderr)
import heavy
print(signal.pthread_sigmask(signal.SIG_SETMASK, blocked), open("/proc/self/status").read().split("SigCgt:")[1].split()[0][-7:])
END
in_python_batch <<<'warm_up job; rm -r __pycache__; outcome job >/dev/null; has err "imports: applied"; ls __pycache__/own.*; served_as_stock job'
