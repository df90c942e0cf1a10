#!/bin/bash
# The simulated driver logs "spun" when it is left with anything to wait for.
. "$(dirname "$0")/../lib.sh"

export SIM_CARDS=2
stock_spins() { run static "$@" && contains calls spun; }
rests() {
    until_true stock_spins "$@" # on a busy machine the work may have ended before the wait
    same GPUFAST_SYNC=adaptive static "$@"
    lacks calls spun
}
for wait in wait sync; do rests start:0 $wait && rests start:1 $wait; done
for step in {event,per-thread,launch}:60000 copy:{to-card,unified,rows,per-thread,async}; do rests "$step"; done
rests set:1 start:0 set:0 wait
rests capture:getdev start:0 wait
