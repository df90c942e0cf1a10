#!/bin/bash
. "$(dirname "$0")/../lib.sh"

printf '#!/usr/bin/env python3\nimport ctypes, time; ctypes.CDLL("libcudart.so.13").cudaSetDevice(0); time.sleep(0.3)' >suite
chmod +x suite
shimmed LOGNAME=ada SIM_CONTEXT_MS=50 GPUFAST_LEVEL=fast GPUFAST_REPORT=new/folder ./suite secret
json new/folder/* '.script == "suite" and .user == "ada" and .level == "fast" and .saved_us.measured >= 40000'
lacks new/folder/* secret
