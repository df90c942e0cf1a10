/* Why something was done or not: an enum, with one table of names, sentences and cures. */
#pragma once

#include "common/base.h"

enum cause {
    CAUSE_NONE,
#define CAUSE(id, name, sentence, cure) CAUSE_##id,
#include "common/causes.def"
#undef CAUSE
    CAUSE_COUNT
};

/* Each gives "" for CAUSE_NONE, and for a number that is no cause. */
const char *cause_name(enum cause cause);
const char *cause_text(enum cause cause);
const char *cause_cure(enum cause cause);

/* CAUSE_NONE if there is none. */
enum cause cause_named(const char *name);
