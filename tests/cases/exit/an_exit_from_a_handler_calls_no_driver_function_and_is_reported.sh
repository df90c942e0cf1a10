#!/bin/bash
. "$(dirname "$0")/../lib.sh"

logged GPUFAST_REPORT=r timeout 20 interrupted 2
lacks calls cuMemGetInfo
json r/* '.mechanisms.exit.reason | test("signal handler")'
