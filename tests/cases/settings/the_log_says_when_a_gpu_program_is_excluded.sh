#!/bin/bash
. "$(dirname "$0")/../lib.sh"

logged GPUFAST_ONLY=python3 sh -c 'static launch; ls'
equal "$(cut -d' ' -f2- err)" "static: the shim is off: GPUFAST_ONLY does not name it"
logged GPUFAST_SKIP=shared shared launch
equal "$(cut -d' ' -f2- err)" "shared: the shim is off: GPUFAST_SKIP names it"
