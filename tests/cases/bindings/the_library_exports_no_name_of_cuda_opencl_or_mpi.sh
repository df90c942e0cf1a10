#!/bin/bash
. "$(dirname "$0")/../lib.sh"

run nm -D --defined-only "$SHIM"
has out $' dlsym\n'
lacks out " cu" " clF"
run nm -D "$SHIM"
lacks out MPI_ Py
