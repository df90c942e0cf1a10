/* Who runs a job: the standby or the launch itself, and never both.
 *
 * The job is the standby's if and only if it has sent MESSAGE_STARTED. The launch runs it if and
 * only if it has shut its socket down for reading, and then found no such message there. The kernel
 * queues a packet and shuts a socket down under one lock, so a later send fails. */
#pragma once

#include "common/base.h"

enum launch_state {
    LAUNCH_ASKING,
    LAUNCH_OFFERING, /* it has been named a standby, and sends that its job */
    LAUNCH_CLOSING,  /* it shuts its socket down, and reads what is left */
    LAUNCH_RUNS_ITSELF,
    LAUNCH_IS_PROXY
};

enum launch_event {
    HEARD_WAIT,
    HEARD_OFFER,
    HEARD_STARTED,
    HEARD_MISS,
    HEARD_NOTHING /* the socket has ended, or the time is up */
};

enum launch_state launch_step(enum launch_state state, enum launch_event event);

enum handover_state {
    HANDOVER_PARKED,
    HANDOVER_CHECKING, /* it has a job, and nothing of the launch's yet */
    HANDOVER_TAKING,   /* it takes the launch's attributes, and cannot park again */
    HANDOVER_SENDING,  /* MESSAGE_STARTED; its waiter no longer ends it for the server */
    HANDOVER_RUNS,
    HANDOVER_ENDS
};

/* What follows once the work of this state has succeeded or failed. */
enum handover_state handover_step(enum handover_state state, bool succeeded);

/* A Python job that a standby has started can still go back to the launch; see probation.c. */
enum probation_state { PROBATION_ON, PROBATION_PASSED, PROBATION_FAILED };

/* Sets the state that the launch and the run share, unless either has set it already. Returns the
 * state that holds from now on. */
enum probation_state probation_settle(_Atomic enum probation_state *state,
                                      enum probation_state wanted);
