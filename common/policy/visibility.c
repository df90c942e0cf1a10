#include "common/policy/visibility.h"

#include <ctype.h>
#include <stdlib.h>

static bool same(const char *one, const char *other)
{
    return one && other ? strcmp(one, other) == 0 : one == other;
}

/* The driver stops at the first entry that names no card. */
bool hides_every_card(const char *visible)
{
    const char *first = visible ? visible + strspn(visible, " +") : "0";
    return !isdigit((unsigned char)*first) && !starts_with(first, "GPU-") &&
           !starts_with(first, "MIG-");
}

static enum visibility of_only_card(const char *visible, const char *uuid)
{
    if (!visible)
        return SAME_CARDS;
    size_t length = strcspn(visible, ",");
    if (starts_with(visible, "GPU-"))
        return length > strlen("GPU-") && strncmp(visible, uuid, length) == 0 ? SAME_CARDS
                                                                              : NO_CARD;
    if (starts_with(visible, "MIG-"))
        return OTHER_CARDS;
    if (strtol(visible, NULL, 10) != 0)
        return NO_CARD;
    return starts_with(visible + length, ",0") ? OTHER_CARDS
                                               : SAME_CARDS; /* a card twice is an error */
}

enum visibility visibility_now(const struct visibility_facts *facts)
{
    struct card_choice now = facts->now;
    if (same(now.visible, facts->at_start.visible) && same(now.order, facts->at_start.order))
        return SAME_CARDS;
    if (now.order && !same(now.order, "PCI_BUS_ID") && !same(now.order, "FASTEST_FIRST"))
        return OTHER_CARDS;
    if (hides_every_card(now.visible))
        return NO_CARD;
    /* One card of several may be visible, and the new value name another. */
    bool only_card =
        facts->visible_cards == 1 && (!facts->at_start.visible || facts->device_files == 1);
    return only_card ? of_only_card(now.visible, facts->uuid) : OTHER_CARDS;
}
