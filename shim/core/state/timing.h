/* When things happened in this process, on now_ns's clock. */
#pragma once

#include "common/base.h"

struct card_timing {
    int64_t creation_ns; /* 0: no context was made */
    bool background;
    int error;
};

struct timing {
    int64_t loaded_at;
    _Atomic int64_t first_call_at;
    int64_t driver_start_ns; /* 0: the shim did not see cuInit */
    int64_t waited_ns;       /* time in which some thread of the program waited for a context */
    int64_t waited_first_ns; /* the same before its first CUDA call, after an early start */
    struct card_timing cards[MAX_CARDS];
};

void timing_note_load(void);

/* The program's first CUDA call, which began then and has taken so long to start the driver. */
void timing_note_first_call(int64_t began, int64_t duration_ns);
bool timing_saw_first_call(void);

/* The cuInit that did the work, on whichever thread. */
void timing_note_init(int64_t duration_ns);
int64_t timing_init_ns(void);

/* From the load until the first CUDA call, and from that until now. */
int64_t timing_before_cuda_ns(void);
int64_t timing_since_first_call_ns(void);

/* For a process that starts anew: a forked child of an early start. */
void timing_reset_in_child(void);

/* For a standby, in which the only wait that counts is the launch's, from that time on. */
void timing_restart_in_standby(int64_t launched_at);

void timing_note_context(int card, struct card_timing made);
int timing_context_error(int card);
void timing_wait_begins(void);
void timing_wait_ends(void);

void timing_copy(struct timing *out);
