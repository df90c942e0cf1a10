/* Runs and times one command, and sees that nothing of it stays behind. */
#ifndef GPUFAST_LAUNCH_H
#define GPUFAST_LAUNCH_H

#include "cli/bench/measure/digest.h"

struct launch {
    char *const *command;
    char *const *environment;
    const char *input;       /* NULL: none */
    double timeout;          /* seconds; 0: none */
    struct digester *output; /* NULL: a set-up command, whose daemons may go on writing */
};

struct timing {
    int64_t began;
    int64_t ended;
    double user;
    double system;
    double peak_bytes;
    int status; /* as a shell gives it */
    bool timed_out;
    int group;
    char errors[2048]; /* the end of stderr */
};

/* Takes over SIGINT, SIGTERM and SIGHUP, and adopts orphans so that it can wait for them. */
void launch_prepare(void);

/* The signal that asked for a stop, or 0. */
int launch_interrupted(void);

struct timing launch(const struct launch *request);

/* Waits for what a run left in its process group: the shim's helper. Adds its CPU time. */
void launch_await_helpers(struct timing *timing);

/* Ends every remaining descendant, and waits for it. */
void launch_end_leftovers(void);

#endif
