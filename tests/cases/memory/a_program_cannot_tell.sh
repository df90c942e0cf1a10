#!/bin/bash
. "$(dirname "$0")/../lib.sh"

needs_huge_pages
while read -r use; do
    program_that_pins "$use"
    same GPUFAST_LEVEL=fast GPUFAST_LOG=1 ./app
    has err "pinned: applied"
done <<'END'
printf("%d %d", cuMemFreeHost(p), cuMemFreeHost(p))
printf("%d %d", cuMemFreeHost(p + 4096), cuMemHostUnregister(p))
printf("%d", cuMemHostRegister(p + 4096, 64, 0))
if (!fork()) _exit(++*p); wait(0); printf("%d", *p)
cuDevicePrimaryCtxReset(0); printf("%d", msync(p, 1, 1))
printf("%d", cuDevicePrimaryCtxRelease(0)); printf("%d", msync(p, 1, 1))
printf("%d", cuMemHostAlloc(&p, 1L << 50, 0))
END
