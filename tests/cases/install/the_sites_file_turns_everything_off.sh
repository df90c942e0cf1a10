#!/bin/bash
. "$(dirname "$0")/../lib.sh"

cp "$BUILD"/{*.so,gpufast*} .
touch gpufast.off
run static select-all launch
stock=$(<calls)
run ./gpufast run --early on --sync block --log debug --keep 9 -- static select-all launch
is err ""
is calls "$stock"
run ./gpufast doctor static
has out "the site has switched the shim off"
