#!/bin/bash
. "$(dirname "$0")/../lib.sh"

cat >pool.py <<'END'
import ctypes, multiprocessing
def use(_):
    return ctypes.CDLL("libcudart.so.13").cudaSetDevice(0)
if __name__ == "__main__":
    for way in "fork", "forkserver":
        with multiprocessing.get_context(way).Pool(2) as pool:
            print(pool.map(use, range(3)))
END
same GPUFAST_EARLY=on GPUFAST_ONLY='python*' "$PYTHON" pool.py
is out $'[0, 0, 0]\n[0, 0, 0]'
