/* The standbys of a batch: how many there are, for which kinds, and when each starts and ends. */
#ifndef GPUFAST_CLI_BATCH_POOL_H
#define GPUFAST_CLI_BATCH_POOL_H

#include "cli/batch/kinds.h"

enum { MAX_STANDBYS = 256 }; /* with those that are running a job */

enum standby_state { FREE, STARTING, PARKED, OFFERED, RUNNING, ENDING };

struct standby {
    struct kind *kind;
    int64_t since;
    enum standby_state state;
    int pid;
    int socket;   /* -1 once it runs or ends */
    int launcher; /* its socket, or -1 */
    int launcher_pid;
    bool stopped;
};

extern struct standby standbys[MAX_STANDBYS];

void pool_set_limit(int most);
void pool_note_card(int mebibytes);

/* A standby for a launch of this kind, or NULL. With `waits` it may be one that is still starting.
 */
struct standby *pool_take(struct kind *kind, bool waits);

/* A run of this kind has ended, in a standby or outside one. */
void pool_note_ending(struct kind *kind, bool in_standby);

/* No standby of this kind starts for a while. */
void pool_suspend(struct kind *kind, const char *trouble);

/* Ends every standby that has no job, and starts none for a while. */
void pool_step_aside(void);

void pool_end(struct standby *standby);

/* `kind` NULL counts all. */
int pool_count(const struct kind *kind, enum standby_state first, enum standby_state last);

/* Starts and ends standbys as is due. Gives the milliseconds until it should be called again. */
int pool_tend(void);

#endif
