#!/bin/bash
. "$(dirname "$0")/../lib.sh"

export SIM_CARD_FILE=$PWD/card
job_that
program greedy <<'C'
int main(int argc, char **argv)
{
    size_t free_bytes, total_bytes;
    void *memory;
    use_card(0);
    usleep(atoi(argv[1]) * 1000); /* its replacement parks meanwhile */
    cuMemGetInfo_v2(&free_bytes, &total_bytes);
    printf("%zu", free_bytes >> 20);
    return cuMemAlloc_v2(&memory, free_bytes >> 20 << 20);
}
C
in_batch <<'S'
warm ./job
equal "$(./greedy 0)" 15883
warm ./greedy 0
equal "$(served ./greedy 1500)" 15883
until_true has_parked
served ./greedy 0
S
