#!/bin/bash
. "$(dirname "$0")/../python.sh"

package library <<<'import os; VALUE = os.getenv("CHOICE")'
script <<'END'
import ctypes, os, sys
for number in 1, 2, 1: os.write(number, b"to %d\n" % number)
exec(sys.argv[1] if sys.argv[1:] else "")
import library
print("after")
END
in_python_batch <<'END'
ulimit -c 0
joined() { job "$@" 2>&1; }
warm_up job
for ending in pass 1/0 'sys.exit(3)' 'os._exit(4)' 'ctypes.string_at(0)' 'os.abort()' 'os.environ["CHOICE"] = "b"' \
    'os.dup2(os.open("/dev/null", 1), 1)' 'os.close(1)'; do
    equal "$(outcome joined "$ending" | grep -v -e ^gpufast -e Segmentation -e Aborted)" \
        "$(stock outcome joined "$ending" | grep -v -e Segmentation -e Aborted)"
    until_true is_idle
done
END
