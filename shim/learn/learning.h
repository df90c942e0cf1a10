/* This program's profile: read once, and written whenever the run shows something new. */
#pragma once

#include "common/batch/python.h"
#include "common/policy/level_policy.h"

/* NULL if the program cannot be told. */
const struct profile_key *learning_key(void);

const struct start_plan *learning_plan(void);

/* For a new standby, which has one thread: its template may have read the profile long ago. */
void learning_read_again(void);

/* For a Python standby, which does not know its script yet: the server has chosen its plan. */
void learning_follow(struct start_wish start);

/* How a standby should start the driver for this program, or for its next run. */
struct start_wish learning_wish(bool for_next_run);

/* Whether a run of it is known to have called cuInit. */
bool learning_has_used_driver(void);

/* For a Python run, whose script is not the one that its template was forked from. */
void learning_begin_again(void);

/* Whether the plan comes from a profile. */
bool learning_knows_program(void);

/* For a script that has no profile: the cards that those like it have used. */
card_set learning_shared_cards(void);

/* Saves what the run has shown so far. It calls neither the loader nor the driver. */
void learning_save(void);

/* The same, for a run that is ending. */
void learning_finish(void);

/* The plan for the next run, once this one has been saved. */
struct start_plan learning_next_plan(void);

/* The same under GPUFAST_QUEUES=learned. */
struct start_plan learning_plan_with_fewer_queues(void);
