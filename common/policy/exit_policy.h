/* How the contexts should end: a pure function of the facts at exit. */
#pragma once

#include "common/causes.h"
#include "common/settings/settings.h"

/* The most that the level `default` hands off; docs/performance.md has the measurements behind
 * them. */
#define HANDOFF_CARD_LIMIT ((size_t)4 << 30)
#define HANDOFF_PINNED_LIMIT ((size_t)256 << 20)

struct exit_facts {
    enum exit_mode mode;
    bool fast;               /* GPUFAST_LEVEL is fast or max, and GPUFAST_EXIT is not set */
    enum cause unseen_calls; /* why some driver calls pass the shim by, or CAUSE_NONE */
    bool debugger;
    bool mps;
    bool busy;
    bool shared;
    bool exclusive;
    bool orphans_unsafe;
    bool slurm_step;
    bool no_helper;
    bool no_descriptors;  /* of /dev/nvidia*: on WSL2 the driver works through /dev/dxg */
    bool handlers_follow; /* exit handlers or destructors may still use a card */
    bool host_visible;
    int active_cards;
    size_t card_bytes; /* the most that this process holds of one */
    bool card_crowded; /* others use so much of one that less than this is free */
    size_t pinned_bytes;
};

enum exit_action {
    LEAVE_TO_DRIVER,
    HAND_OFF_CARDS, /* the address space still dies with the program */
    HAND_OFF_ALL,
    RESET_CARDS
};

struct exit_choice {
    enum exit_action action;
    enum cause reason;
};

struct exit_choice exit_choose(const struct exit_facts *facts);
