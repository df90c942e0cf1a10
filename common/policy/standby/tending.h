/* What the files of the pool share. */
#pragma once

#include "common/policy/standby/pool.h"

#define MS 1000000LL

void act(struct pool *pool, struct pool_action action);

/* It has no job, and none is being offered to it. */
bool is_idle(const struct standby *standby);

bool is_python(const struct series *series);
bool has_template(const struct series *series);

/* Returns a free place for a series, or else that of the oldest series that holds nothing, or -1.
 */
int oldest_unused(const struct pool *pool);

/* A launch has come for this series. */
void note_launch(struct pool *pool, int index);
void want_standbys(struct pool *pool, int index);

enum cause why_none_can_start(const struct pool *pool, const struct series *series);

/* Whether there is a place for one more template. It may end one that is older than the series'. */
bool make_room_for_template(struct pool *pool, int index);
bool fork_template(struct pool *pool, int index);

/* The answers to a waiting launch. The first returns false if no parked standby suits it. */
bool offer_parked(struct pool *pool, int index);
void tell_to_wait(struct pool *pool, int index, int milliseconds);

/* Whether a standby is on its way for the launch, which has `ahead` others waiting before it. */
bool provide_standby(struct pool *pool, const struct waiting_launch *launch, int ahead);

int count_standbys(const struct pool *pool, int series, enum standby_state first,
                   enum standby_state last);
int count_launches(const struct pool *pool, int series);

/* The smallest of these cards' budgets. */
int budget_of(const struct pool *pool, card_set cards);

void end_standby(struct pool *pool, int standby);
/* Ends its idle standbys that have reached the state `first`. */
void end_standbys_of(struct pool *pool, int series, enum standby_state first);

/* Ends the template and its idle standbys. `cause` is what its next launch is told. */
void end_template(struct pool *pool, int series, enum cause cause);

/* Whether one more standby of the series fits each of its cards. It may end another's for it. */
bool make_room_on_cards(struct pool *pool, int series);

/* Ends the standbys on these cards, and forks none for them until a later call leaves them out. */
void pool_yield(struct pool *pool, card_set cards);

/* What a launch is told with this cause. `attribute` is the one that differs, or EQUAL_COUNT. */
const char *miss_detail(const struct series *series, enum cause cause, int attribute);

/* python.c has the rest. */
void python_launch_asks(struct pool *pool, int launch, const struct request *request);
/* Returns a cause if a template with more modules than the launch's would fit it, but has had to
 * give this script's job back. */
enum cause python_why_no_better(struct pool *pool, const struct waiting_launch *launch);
void python_answer(struct pool *pool, int index, int ahead);
bool python_is_importing(const struct pool *pool, const struct series *series);

/* Whether a standby that was started in one way may serve a launch that wants the other. */
bool start_suits(struct start_wish has, struct start_wish wanted);

/* For a standby that is made for this launch. */
struct start_wish python_start_for(const struct series *series, const struct request *request);

/* Ends every template that has this series' interpreter and attributes. */
void python_end_kin(struct pool *pool, int of, enum cause cause);
