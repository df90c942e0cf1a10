#!/bin/bash
. "$(dirname "$0")/../lib.sh"

echo 'import ctypes; ctypes.CDLL("libcudart.so.13").cudaSetDevice(0)' | tee one.py >two.py
fast "$PYTHON" one.py
fast "$PYTHON" -u -W ignore ./one.py x
fast "$PYTHON" -m two
fast "$PYTHON" -c 'import two'
equal "$(find gpufast -name '*.profile' | wc -l)" 3
run gpufast doctor --queues learned one.py
counts out "Profile of " 1
has out "queues          yes: 2 of 8"
SHELL=/bin/sh gpufast shell -q -- -c 'gpufast doctor one.py' >out
has out "queues          no: GPUFAST_QUEUES=all"
equal "$(gpufast doctor --forget one.py && gpufast doctor --forget)" $'forgot 1 profile\nforgot 2 profiles'
