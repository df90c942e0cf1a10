#!/bin/bash
. "$(dirname "$0")/../lib.sh"

# DT_RPATH comes before LD_LIBRARY_PATH, where the usual driver is.
cp "$BUILD/sim/libcuda.so.1" .
program job -Wl,--disable-new-dtags <<'C'
int main(void)
{
    char line[64];
    read_input(), use_card(0);
    sprintf(line, "cat /proc/%d/maps >maps", getpid());
    return system(line);
}
C
for _ in 1 2 3; do fast ./job; done
has log "early: applied"
equal "$(grep -o '/.*libcuda.so.1' maps | sort -u)" "$PWD/libcuda.so.1"
