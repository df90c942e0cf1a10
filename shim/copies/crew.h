/* Threads that move pieces of a copy between the program's memory and a ring of pinned slots. They
 * only call madvise and copy bytes. One thread at a time leads them, and it can do any piece
 * itself, so a copy never depends on a thread being started or scheduled. */
#pragma once

#include "common/base.h"

enum { PIECE_SIZE = 1 << 20, RING_SLOTS = 24, MOST_HELPERS = 10 };

struct crew_job {
    char *ring;
    char *host;
    size_t size;
    bool to_card;
    bool is_known_valid; /* all of `host` can be read, so no piece need be checked */
};

/* Piece n of the job goes through slot n % RING_SLOTS. */
void crew_begin(struct crew_job job, int helpers);

/* The slots of the first `count` pieces are ready to be filled, or to be emptied. */
void crew_allow(size_t count);

bool crew_has_done(size_t piece);

/* Does one piece on this thread. Returns false if none is allowed and free. */
bool crew_lend_hand(void);

/* Whether a part of the program's memory was not valid. A piece that is done may then be wrong. */
bool crew_has_failed(void);

/* Returns once all allowed pieces are done. */
void crew_end(void);

/* How many are using a processor now. */
int crew_awake(void);

void crew_reset_in_child(void);
