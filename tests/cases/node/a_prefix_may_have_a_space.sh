#!/bin/bash
. "$(dirname "$0")/../lib.sh"

mkdir copy && cp -a "$BUILD"/{obj,*.h,*.so,gpufast*} copy
env -u MAKEFLAGS make -s -C "$SOURCE" BUILD="$PWD/copy" install PREFIX="$PWD/my tools"
"my tools/bin/gpufast" run --log summary -- static set:0 launch 2>log
has log "defer: applied"
eval "set -- $(PKG_CONFIG_PATH="my tools/lib/pkgconfig" pkg-config --libs-only-L gpufast)"
equal "$1" "-L$PWD/my tools/lib"
