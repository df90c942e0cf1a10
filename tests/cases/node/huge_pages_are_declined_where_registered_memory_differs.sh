#!/bin/bash
. "$(dirname "$0")/../lib.sh"

fast static pin:16
grep -q "pinned: applied" log || skip "no huge pages here"
export SIM_CARDS=2
# Attributes of the second card: integrated, host page tables, registering, and the same address.
for attribute in 18 100 99 91; do
    fast SIM_FLIPPED=$attribute static set:0 pin:16 >out
    has log "pinned: skipped: a card"
    has out "pin:16 = 0"
done
# As under confidential computing.
fast SIM_FAULT=cuMemHostRegister:801 static pin:16 >out
has log "pinned: skipped: cuMemHostRegister failed"
has out "pin:16 = 0"
