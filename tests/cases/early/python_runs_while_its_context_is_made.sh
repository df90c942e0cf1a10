#!/bin/bash
. "$(dirname "$0")/../lib.sh"

cat >job.py <<'END'
import ctypes, os, time
driver = ctypes.CDLL("libcuda.so.1")
while not driver.sim_contexts_under_way():
    time.sleep(0.01)
os.unsetenv("__PYVENV_LAUNCHER__")
import ssl
print(driver.sim_contexts_under_way(), "under way")
driver.sim_let_go()
END
early SIM_HOLD=1 GPUFAST_ONLY='python*' "$PYTHON" job.py
is out "1 under way"
