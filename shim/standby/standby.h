/* Standbys, as the rest of the shim sees them. docs/standbys.md follows one launch through this
 * folder: launch.c, template.c, waiter.c, parked.c, takeover.c, proxy.c. */
#pragma once

#include "common/batch/protocol.h"
#include "common/system/processes.h"

/* What a standby needs from the layers above. */
struct standby_calls {
    void (*start_driver)(void); /* as in an early start, without any context; returns when done */
    void (*begin_run)(int64_t launched_at);
};

/* glibc's other name for fork, which the shim does not export. */
int libc_fork(void) __asm__("__fork");

/* In a launch, before any constructor. If a standby takes the job, this process stays as its proxy,
 * and the call never returns. Gives true if the server wants a template forked. */
bool launch_ask(const struct standby_calls *calls, bool is_python);

/* At exit: tells the server of a run that could not ask, since it had no profile yet. */
void launch_report_run(void);

/* Forks it, and gives true in the template. That has every signal blocked, no child, /dev/null for
 * its standard descriptors and no other. The launch must have one thread. */
bool template_fork(void);

/* For a launch that will fork none after all. */
void template_decline(enum cause cause, const char *detail);

/* Forks a standby whenever the server asks, and gives true in that. Before each it calls
 * `has_news`, if not NULL, and gives false if that does; the request is then still waiting. */
bool template_serve(bool (*has_news)(void));

/* Ends a template or a standby, and tells the server why. */
_Noreturn void standby_quit(enum cause cause, const char *detail);

/* Tells the server that this process is the template from now on. */
void template_announce(void);

/* In a new standby: starts the driver and the contexts. A Python standby may do without. */
void standby_start(bool with_driver);

/* What a launch wants to run. */
struct offer {
    struct strings arguments;
    struct strings environment;
    struct strings own_environment; /* that the template started with */
};

/* Parks until an equal launch has sent its job. One of the next two must follow. */
const struct offer *standby_await_job(void);
void standby_refuse(enum cause cause, const char *detail);

/* Returns as the launch's process, or ends this one. */
void standby_accept(void);

/* The launch's process, if this one runs in its place, even after an execve; or else 0. */
int served_proxy(void);

/* What getppid would have given. */
int served_parent(int real_parent);
