#!/bin/bash
. "$(dirname "$0")/../lib.sh"

program job <<'C'
int main(void)
{
    size_t free_bytes, total_bytes;
    int flags, active;
    use_card(0), cuMemGetInfo_v2(&free_bytes, &total_bytes);
    cuDevicePrimaryCtxRelease_v2(0), cuDevicePrimaryCtxGetState(0, &flags, &active);
    printf("%d", active);
}
C
export SIM_CARD_FILE=$PWD/card
in_batch <<<'warm ./job; until_true contains calls cuCtxDestroy; equal "$(served ./job)" 0'
