#!/bin/bash
. "$(dirname "$0")/../lib.sh"

program app <<'END'
enum { FUTEX_HASH = 78, SET_SLOTS = 1, GET_SLOTS = 2 };
int main(int count, char **words)
{
    if (count > 1)
        prctl(FUTEX_HASH, SET_SLOTS, 2L, 0L, 0L);
    cuInit(0);
    printf("%d", prctl(FUTEX_HASH, GET_SLOTS, 0L, 0L, 0L));
}
END
[ "$(./app)" -ge 0 ] || skip "the kernel has one futex table for all"
shimmed ./app
test "$(<out)" -ge $((4 * $(nproc)))
shimmed ./app sizes-it-itself
is out 2
shimmed GPUFAST=off ./app
is out 0
