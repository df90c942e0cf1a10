#include "cli/batch/trace.h"

#include <stdio.h>

static FILE *trace;

#define TRACE(format, ...) fprintf(trace, "gpufast[server]: " format "\n", __VA_ARGS__)

void trace_into(const char *path)
{
    if ((trace = fopen(path, "ae")))
        setlinebuf(trace);
}

void trace_message(const char *role, int pid, const struct message *message)
{
#define QUOTE(name) #name,
    static const char *const NAMES[] = {"NONE", MESSAGE_KINDS(QUOTE)};
    size_t index = message ? (size_t)message->kind - MESSAGE_NONE : 0;
    if (!trace || (message && message->kind == MESSAGE_USAGE)) /* gpufast status changes nothing */
        return;
    if (message)
        TRACE("%s %d sends %s", role, pid, index < COUNT_OF(NAMES) ? NAMES[index] : "nonsense");
    else
        TRACE("%s %d has gone", role, pid);
}

void trace_action(const struct pool_action *action, int launch_pid, int standby_pid)
{
    if (!trace)
        return;
    switch (action->kind) {
    case ACTION_OFFER:
        TRACE("series %d: launch %d gets standby %d", action->series, launch_pid, standby_pid);
        break;
    case ACTION_WAIT:
        TRACE("launch %d is to wait for up to %d ms", launch_pid, action->wait_ms);
        break;
    case ACTION_MISS:
    case ACTION_MISS_AND_FORK:
        TRACE("series %d: launch %d runs by itself%s: %s: %s", action->series, launch_pid,
              action->kind == ACTION_MISS ? "" : ", and forks the template",
              cause_text(action->cause), action->detail);
        break;
    case ACTION_FORK:
        TRACE("series %d: the template is to fork a standby", action->series);
        break;
    case ACTION_PROCEED:
        TRACE("standby %d is to park %s", standby_pid,
              action->permission.makes_contexts ? "with contexts" : "without a context");
        break;
    case ACTION_END_STANDBY:
        TRACE("standby %d is to exit", standby_pid);
        break;
    case ACTION_END_TEMPLATE:
        TRACE("series %d: the template is to exit: %s", action->series, cause_text(action->cause));
        break;
    }
}
