#include "common/policy/standby/handover.h"

#include <stdatomic.h>

enum launch_state launch_step(enum launch_state state, enum launch_event event)
{
    if (state == LAUNCH_RUNS_ITSELF || state == LAUNCH_IS_PROXY)
        return state;
    if (event == HEARD_STARTED)
        return LAUNCH_IS_PROXY;
    if (state == LAUNCH_CLOSING)
        return event == HEARD_NOTHING ? LAUNCH_RUNS_ITSELF : LAUNCH_CLOSING;
    if (event == HEARD_WAIT)
        return state;
    return event == HEARD_OFFER && state == LAUNCH_ASKING ? LAUNCH_OFFERING : LAUNCH_CLOSING;
}

enum handover_state handover_step(enum handover_state state, bool succeeded)
{
    if (state == HANDOVER_RUNS || state == HANDOVER_ENDS)
        return state;
    if (succeeded)
        return (enum handover_state)(state + 1);
    return state <= HANDOVER_CHECKING ? HANDOVER_PARKED : HANDOVER_ENDS;
}

enum probation_state probation_settle(_Atomic enum probation_state *state,
                                      enum probation_state wanted)
{
    enum probation_state found = PROBATION_ON;
    return atomic_compare_exchange_strong(state, &found, wanted) ? wanted : found;
}
