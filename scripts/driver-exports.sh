#!/bin/sh
# Usage: driver-exports.sh CUDA_INCLUDE_FOLDER CC...
# Lists every driver symbol that the headers declare, in each version and stream variant.
#
# Left out: cuInit and cuDriverGetVersion, whose presence programs take to mean that there is a
# driver, and cuGetExportTable, which is private to NVIDIA.
set -eu
folder=$1
shift
for variant in "" -DCUDA_API_PER_THREAD_DEFAULT_STREAM -D__CUDA_API_VERSION_INTERNAL; do
    for header in cuda.h cudaProfiler.h cudaGL.h cudaEGL.h cudaVDPAU.h; do
        # Without their includes, the graphics headers need no graphics library.
        [ ! -f "$folder/$header" ] || grep -v '^ *# *include' "$folder/$header"
    done | "$@" -E -P -w ${variant:+"$variant"} -x c -
done | tr '\n;' ' \n' |
    sed -n 's/^.*CUresult  *\(cu[A-Z][A-Za-z0-9_]*\) *(.*$/DRIVER_EXPORT(\1)/p' |
    LC_ALL=C sort -u | grep -Ev '\((cuInit|cuDriverGetVersion|cuGetExportTable)\)'
