#!/bin/bash
# A launch's stream is its ninth argument, the first on the stack.
. "$(dirname "$0")/../lib.sh"

GPUFAST_REPORT=r emulated shim shared streams:5
json r/* '.usage.streams == 5'
GPUFAST_SYNC=adaptive emulated shim shared start:0 wait copy:async
lacks calls spun
