/* Runs and times one command, and sees that nothing of it stays behind. */
#pragma once

#include "cli/bench/measure/digest.h"
#include "cli/util/children.h"

enum { TAIL_SIZE = 2048 };

struct launch {
    char *const *command;
    char *const *environment;
    const char *input;       /* NULL: none */
    double timeout;          /* seconds; 0: none */
    struct digester *output; /* NULL: a set-up command, whose daemons may go on writing */
    bool shown;              /* its output is also passed on */
};

struct timing {
    int64_t began;
    int64_t ended;
    double user;
    double system;
    double peak_bytes;
    int status; /* as a shell gives it */
    int signal; /* that ended it, or 0 */
    bool timed_out;
    bool needs_terminal; /* it was killed, since it asked for one that could not be lent */
    int group;
    char errors[TAIL_SIZE]; /* the end of stderr */
    char output[TAIL_SIZE]; /* and of stdout */
};

/* Needs children_adopt. */
struct timing launch(const struct launch *request);

/* Waits for what a run left in its process group: the shim's helper. Adds its CPU time. */
void launch_await_helpers(struct timing *timing);
