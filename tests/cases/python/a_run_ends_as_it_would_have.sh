#!/bin/bash
. "$(dirname "$0")/../python.sh"

package library <<<'import atexit; atexit.register(print, "library"); kept = []'
script <<'END'
import atexit, importlib, os, signal, sys, gpu, library
gpu.use_card()
atexit.register(print, "script")
def inner():
    exec(sys.argv[1] if sys.argv[1:] else "")
inner()
END
echo 1/0 >faulty.py
in_python_batch <<'END'
warm_up job
for ending in 1/0 'sys.exit(3)' 'sys.exit("text")' 'os._exit(4)' 'import absent' \
    'import faulty' 'importlib.import_module("faulty")'; do
    served_as_stock job "$ending"
done
as_stock job 'signal.raise_signal(signal.SIGINT)'
END
