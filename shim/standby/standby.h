/* Standbys, as the rest of the shim sees them. docs/standbys.md follows one launch through this
 * folder: launch.c, template.c, parked.c, takeover.c, and then proxy/. */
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

/* What a Python launch adds to its request. */
struct python_launch {
    struct python_request request;
    struct strings command; /* the interpreter's directory and options, which must be equal */
    bool is_kernel;         /* of Jupyter */
    /* For a script on stdin, or else NULL: lets the next attempt at the job read it from its start.
     */
    void (*rewind_script)(void);
};

/* In a launch, before any constructor. If a standby takes the job, this process stays as its proxy,
 * and the call never returns. Gives true if the server wants a template forked. `python` is NULL
 * for any other program. */
bool launch_ask(const struct standby_calls *calls, const struct python_launch *python);

/* At exit: tells the server of a run that could not ask, since it had no profile yet. */
void launch_report_run(void);

/* What the launch of this Python run has asked the server, or NULL. The run corrects it before it
 * reports that it has ended. */
struct python_request *launch_python_request(void);
void launch_report_python_run(void);

/* Sends a file of imports to the run's own template, or to the interpreter's first. */
void launch_send_imports(int file, bool to_first);

bool launch_is_python(void);

/* The argv that main was given. */
char **launch_arguments(void);

/* Forks it, and gives true in the template. That has every signal blocked, no child, /dev/null for
 * its standard descriptors and no other. The launch must have one thread. */
bool template_fork(void);

/* For a launch that will fork none after all. */
void template_decline(enum cause cause, const char *detail);

/* Tells the server that the template can fork, and for Python what it holds. */
void template_describe(struct template_facts facts);

/* What a Python template has heard, other than a request for a standby. */
struct template_news {
    int imports;   /* the file of a MESSAGE_IMPORTS, or -1 */
    int addressee; /* the id of the template that it was meant for */
};

/* Forks a standby whenever the server asks, and returns true in that. With `news`, it also returns
 * false when there are any, when the descriptor `other` can be read, and while that is not -1 every
 * half second. */
bool template_serve(struct template_news *news, int other);

/* In a fork of a Python template: becomes a template beside it. Returns false without a server. */
bool template_branch(int parent_id, int id);

/* Sends a file of imports to the Python template with this id. */
void template_pass_imports(int addressee, int file);

/* Ends a template or a standby, and tells the server why. */
_Noreturn void standby_quit(enum cause cause, const char *detail);

/* Tells the server that this process is the template from now on. */
void template_announce(void);

/* In a new standby: starts the driver and the contexts. A Python standby may do without. */
void standby_start(void);

/* What a launch wants to run. */
struct offer {
    struct strings arguments;
    struct strings environment;
    struct strings own_environment; /* that the template started with */
    bool is_kernel;
};

/* Parks until an equal launch has sent its job. One of the next two must follow. */
const struct offer *standby_await_job(void);
void standby_refuse(enum cause cause, const char *detail);

/* Returns as the launch's process, or ends this one. */
void standby_accept(void);

/* A Python run is on probation from standby_accept until it passes or fails. Between the first of
 * these calls and one of the others, an effect fails it, and so does the end of that time. */
void standby_begin_probation(int64_t longest_ns, const char *bytecode);
void probation_pass(void);
_Noreturn void probation_fail(enum setback setback, const char *detail);
bool probation_is_on(void);
void probation_forbid_exit(const char *why); /* an exit on probation then fails it */
void probation_end_at_exit(void);
void probation_allow_command(bool allows); /* whether the next child process is no effect */
void probation_extend(int64_t ns);         /* the time after which the launch takes the job back */

/* The launch's process, if this one runs in its place, even after an execve; or else 0. */
int served_proxy(void);

/* Returns once the proxy leads a new process group or session. The launch's parent knows that by
 * the launch's process ID, and may signal it. */
enum leadership { LEADS_GROUP, LEADS_SESSION };
void served_let_proxy_lead(int proxy, enum leadership what);

/* What getppid would have given. */
int served_parent(int real_parent);
