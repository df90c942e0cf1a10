#include "common/causes.h"

/* One block of text: a table of pointers would have to be relocated in every process. */
static const struct texts {
    char none[3];
#define CAUSE(id, name, sentence, cure) char of_##id[sizeof(name "\0" sentence "\0" cure)];
#include "common/causes.def"
#undef CAUSE
} TEXTS = {
    "",
#define CAUSE(id, name, sentence, cure) name "\0" sentence "\0" cure,
#include "common/causes.def"
#undef CAUSE
};

static const uint16_t OFFSETS[CAUSE_COUNT] = {
#define CAUSE(id, name, sentence, cure) [CAUSE_##id] = offsetof(struct texts, of_##id),
#include "common/causes.def"
#undef CAUSE
};

static const char *after(const char *text)
{
    return text + strlen(text) + 1;
}

const char *cause_name(enum cause cause)
{
    return (const char *)&TEXTS + OFFSETS[(unsigned)cause < CAUSE_COUNT ? cause : CAUSE_NONE];
}

const char *cause_text(enum cause cause)
{
    return after(cause_name(cause));
}

const char *cause_cure(enum cause cause)
{
    return after(cause_text(cause));
}

enum cause cause_named(const char *name)
{
    enum cause cause = CAUSE_COUNT - 1;
    while (cause && strcmp(cause_name(cause), name) != 0)
        cause--;
    return cause;
}
