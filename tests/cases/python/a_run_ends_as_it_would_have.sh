#!/bin/bash
. "$(dirname "$0")/../python.sh"

package library <<<'import atexit; atexit.register(print, "library"); kept = []'
script <<'END'
import atexit, os, signal, sys, gpu, library
gpu.use_card()
atexit.register(print, "script")
def inner():
    exec(sys.argv[1] if sys.argv[1:] else "")
inner()
END
in_python_batch <<'END'
warm_up job
for ending in 1/0 'sys.exit(3)' 'sys.exit("text")' 'os._exit(4)' 'signal.raise_signal(signal.SIGINT)' 'import absent'; do
    as_stock job "$ending"
    lacks err "standby: skipped"
done
echo "def (" >>job.py
as_stock job
END
