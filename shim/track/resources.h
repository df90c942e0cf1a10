/* What the program holds that matters at exit, as its driver calls show it. */
#pragma once

#include "shim/core/hook.h"

extern const struct hook RESOURCE_HOOKS[];

/* The sizes are upper bounds. */
struct resources {
    size_t card_bytes;   /* on all cards; SIZE_MAX with arrays, of which only the driver knows */
    size_t pinned_bytes; /* SIZE_MAX with a host pool, whose size the shim cannot follow */
    bool host_visible;   /* memory that the host can read and that a reset would free */
    bool shared;         /* memory or events that another process or API has too */
};

struct resources resources_now(void);

/* Whether there are streams that the default stream does not wait for. */
bool resources_non_blocking_streams(void);
