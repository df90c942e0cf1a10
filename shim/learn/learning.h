/* This program's profile: read once, and written when the run shows something new. */
#ifndef GPUFAST_SHIM_LEARN_LEARNING_H
#define GPUFAST_SHIM_LEARN_LEARNING_H

#include "common/policy/level_policy.h"
#include "shim/core/hook.h"

/* Writes at once what the queue limit did not foresee, so that a run that is killed teaches too. */
extern const struct hook LEARNING_HOOKS[];

/* NULL if the program cannot be told. */
const struct profile_key *learning_key(void);

const struct start_plan *learning_plan(void);

/* Whether the plan comes from a profile. */
bool learning_knows_program(void);

/* Before the run has `ended`, only what it needs of the queues is learned. */
void learning_save(bool ended);

/* The plan for the next run, once this one has been saved. */
struct start_plan learning_next_plan(void);

#endif
