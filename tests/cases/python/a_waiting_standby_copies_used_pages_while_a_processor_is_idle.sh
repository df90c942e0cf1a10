#!/bin/bash
. "$(dirname "$0")/../python.sh"

[ "$(printf '5.14\n%s\n' "$(uname -r)" | sort -V | head -n 1)" = 5.14 ] || skip "the kernel has no MADV_POPULATE_WRITE"
echo "0.00 0.00 0.00 2/6000 1" >loadavg
if [ -z "${HAS_OWN_LOAD-}" ]; then
    unshare --map-root-user --mount mount --bind loadavg /proc/loadavg || skip "no private mounts"
    HAS_OWN_LOAD=1 exec unshare --map-root-user --mount bash "$0"
fi
mount --bind loadavg /proc/loadavg
taskset -pc "$(ps -o psr= $$ | tr -d ' ')" $$ >/dev/null

# Every other MiB of 128 is in use. The advice marks the mapping.
package library <<'END'
import mmap
buffer = mmap.mmap(-1, 128 << 20, mmap.MAP_PRIVATE)
buffer.madvise(mmap.MADV_RANDOM), buffer.madvise(mmap.MADV_NOHUGEPAGE)
for at in range(1 << 19, 128 << 20, 2 << 20):
    buffer[at:at + (1 << 20)] = b"x" * (1 << 20)
END
script <<<'import library, zlib; print(zlib.crc32(library.buffer))'
in_python_batch <<'END'
own_kib() {
    for pid in $(pgrep -s 0 gpufast-standby); do
        awk '/^Private_Dirty/ { own = $2 } /^VmFlags.* rr/ { print own }' "/proc/$pid/smaps"
    done | sort -n | tail -n 1
}
# A page that the kernel is moving may count as private for a moment. One that was copied stays so.
owns() { [ "$(own_kib)" = "$1" ]; }
warm_up job
until_true has_parked && sleep 0.3
until_true owns 0
echo "0.00 0.00 0.00 1/6000 1" >loadavg
until_true owns 65536
served_as_stock job
END
