#!/bin/bash
. "$(dirname "$0")/../kernels.sh"

fast ./images writable jit >/dev/null
has log "kernels: skipped: its kernels lie in no library's file"
equal "$(echo gpufast/*.kernels)" "gpufast/*.kernels"
fast ./images 0 >/dev/null
built images -DFIRST=20
equal "$(fast ./images sleep 0)" "20 "
lacks calls "cuLibraryLoadData 0 thread"

# A list may say anything.
for damage in 's/^0 1 [0-9a-f]* /0 1 ffffffff0 /' 's/^0 1 /0 7 /' '2s/.*/ name/' '1s/1/2/'; do
    sed -i "$damage" gpufast/*.kernels
    equal "$(fast ./images sleep 0)" "20 "
    lacks log "kernels: applied"
done
