/* What the two halves of the pool share. */
#pragma once

#include "common/policy/standby/pool.h"

#define MS 1000000LL

void act(struct pool *pool, struct pool_action action);

/* It has no job, and none is being offered to it. */
bool is_idle(const struct standby *standby);

bool is_python(const struct series *series);

int count_standbys(const struct pool *pool, int series, enum standby_state first,
                   enum standby_state last);
int count_launches(const struct pool *pool, int series);

/* The smallest of these cards' budgets. */
int budget_of(const struct pool *pool, card_set cards);

void end_standby(struct pool *pool, int standby);
/* Ends its idle standbys that have reached the state `first`. */
void end_standbys_of(struct pool *pool, int series, enum standby_state first);

/* With its idle standbys. `cause` is what its next launch is told. */
void end_template(struct pool *pool, int series, enum cause cause);

/* Whether one more standby of the series fits each of its cards. It may end another's for it. */
bool make_room_on_cards(struct pool *pool, int series);
