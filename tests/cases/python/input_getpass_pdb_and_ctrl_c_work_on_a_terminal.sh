#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy </dev/null
cat >job.py <<'END'
import getpass, sys, time, heavy, gpu
gpu.use_card()
if sys.argv[1:]:
    print("got", input("name? "), getpass.getpass("word? "))
    breakpoint()
    print("\rbar 50%", end="", flush=True)
    while True:
        time.sleep(0.05)
END
SHELL=bash "$PYTHON" "$SOURCE/tests/terminal.py" python gpufast shell --log summary -- --norc >screen || fail "$(<screen)"
