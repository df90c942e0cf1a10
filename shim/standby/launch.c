/* A launch asks the server for a standby, and gives that its job. */
#include "shim/standby/job.h"

#include "common/batch/batch.h"
#include "common/policy/standby/handover.h"
#include "common/system/records.h"
#include "shim/core/state/config.h"
#include "shim/learn/driver_search.h"
#include "shim/learn/learning.h"
#include "shim/track/record.h"

#include <sys/socket.h>
#include <unistd.h>

enum { ANSWER_MS = 2000, HANDOVER_MS = 10000 };

struct launch launch;

static struct {
    struct message heard;
    bool has_no_profile;
} asking;

const char *status_value(const char *label)
{
    size_t length = strlen(label);
    const char *line = launch.status;
    while ((line = strstr(line + 1, label)) && (line[-1] != '\n' || line[length] != ':'))
        continue;
    return line ? line + length + strlen(":\t") : "\n";
}

uint64_t plan_digest(void)
{
    const struct start_plan *plan = learning_plan();
    uint64_t chosen[] = {(uint64_t)plan->queues, (uint64_t)plan->copy_queues, plan->cards,
                         !plan->why_no_standby};
    return hash_bytes(HASH_START, chosen, sizeof chosen);
}

static bool miss(enum cause cause, const char *detail)
{
    record_standby(cause, detail);
    return false;
}

static bool send_job(int standby)
{
    struct job *job = &launch.job;
    job->kind = MESSAGE_JOB;
    job->standby = standby;
    return may_inspect(standby) &&
           packet_send(launch.socket, job,
                       offsetof(struct job, identity.bytes) + job->identity.size, job->descriptors,
                       job->descriptor_count);
}

static enum launch_event hear(int *milliseconds, int *descriptor)
{
    struct message message;
    if (!message_await(launch.socket, *milliseconds, &message, descriptor))
        return HEARD_NOTHING;
    asking.heard = message;
    *milliseconds = message.kind == MESSAGE_WAIT ? message.number + ANSWER_MS : HANDOVER_MS;
    return message.kind == MESSAGE_WAIT      ? HEARD_WAIT
           : message.kind == MESSAGE_OFFER   ? HEARD_OFFER
           : message.kind == MESSAGE_STARTED ? HEARD_STARTED
                                             : HEARD_MISS;
}

/* Returns if this process is to run the job. Gives true if the socket is a template's now. */
static bool hand_over(const struct request *request)
{
    int standby = 0;
    int announcement = -1;
    int waiter = -1;
    int milliseconds = ANSWER_MS;
    enum launch_state state = LAUNCH_ASKING;
    asking.heard = (struct message){.kind = MESSAGE_ASK, .request = *request};
    message_send(launch.socket, &asking.heard, -1);
    while (state != LAUNCH_RUNS_ITSELF && state != LAUNCH_IS_PROXY) {
        enum launch_event event = hear(&milliseconds, &waiter);
        if (event == HEARD_MISS && asking.heard.number && state == LAUNCH_ASKING)
            return true; /* no job was sent */
        state = launch_step(state, event);
        if (event == HEARD_OFFER && state == LAUNCH_OFFERING) {
            announcement = served_announce(standby = asking.heard.number);
            if (!send_job(standby)) {
                asking.heard =
                    (struct message){MESSAGE_MISS, .cause = CAUSE_DIFFERS, .text = "confinement"};
                state = launch_step(state, HEARD_NOTHING);
            }
        }
        if (state == LAUNCH_CLOSING) {
            shutdown(launch.socket, SHUT_RD); /* as a proxy it would still have to answer */
            milliseconds = 0;
        }
    }
    if (state == LAUNCH_IS_PROXY)
        proxy_run(waiter, standby);
    close(launch.socket);
    launch.socket = -1;
    close(announcement);
    if (asking.heard.kind != MESSAGE_MISS)
        asking.heard = (struct message){.cause = standby ? CAUSE_STANDBY_DIED : CAUSE_NO_SERVER};
    return false;
}

static void find_stack(void)
{
    /* argc stands before argv, whose NULL stands before envp. */
    launch.envp = environ;
    while ((uintptr_t)launch.envp[-2 - (ptrdiff_t)launch.argc] != launch.argc)
        launch.argc++;
    launch.argv = launch.envp - 1 - launch.argc;
}

static enum cause why_not_by_profile(const struct start_plan *plan)
{
    return launch.is_python ? plan->why_no_template : plan->why_no_standby;
}

/* The next standby may do, if this one was only out of date or has died. */
static bool is_worth_asking_again(void)
{
    return launch.is_python &&
           (asking.heard.cause == CAUSE_OUTDATED || asking.heard.cause == CAUSE_STALE ||
            asking.heard.cause == CAUSE_STANDBY_DIED);
}

bool launch_ask(const struct standby_calls *calls, bool is_python)
{
    char path[BATCH_PATH_SIZE];
    launch.calls = calls;
    launch.is_python = is_python;
    launch.socket = -1;
    if (!batch_path(BATCH_SOCKET, path) || access(path, F_OK) != 0)
        return false;
    if (setting_is_given(settings(), "GPUFAST_EARLY") && !settings()->early)
        return miss(CAUSE_UNSERVABLE, "GPUFAST_EARLY=off");
    const struct start_plan *plan = learning_plan();
    asking.has_no_profile = why_not_by_profile(plan);
    if (asking.has_no_profile)
        return miss(why_not_by_profile(plan), NULL);

    launch.job.asked_at = now_ns();
    file_start("/proc/self/status", launch.status, sizeof launch.status);
    driver_search_note_start();
    struct request request = {learning_key()->hash, .asks_free_memory = plan->asks_free_memory,
                              .will_wait = is_python
                                               ? AWAITS_IMPORTS
                                               : (enum will_wait)(AWAITS_FORK - plan->works_first)};
    launch.socket = batch_connect();
    launch.server = socket_peer(launch.socket);
    const char *unservable = launch.server ? unservable_attribute() : NULL;
    if (launch.server && !unservable) {
        find_stack();
        identity_describe(&request);
        unservable = launch.job.identity.size > sizeof launch.job.identity.bytes
                         ? "over 64 KiB of attributes"
                         : NULL;
    }
    if (!launch.server || unservable) {
        close(launch.socket);
        launch.socket = -1;
        return miss(unservable ? CAUSE_UNSERVABLE : CAUSE_NO_SERVER, unservable);
    }
    takeover_describe(&launch.job);
    bool forks = hand_over(&request);
    miss(asking.heard.cause, asking.heard.text);
    for (int tries = 0;
         !forks && tries < 3 && is_worth_asking_again() && (launch.socket = batch_connect()) >= 0;
         tries++) {
        bool had_no_reason = asking.heard.cause == CAUSE_STANDBY_DIED; /* maybe by the server */
        forks = hand_over(&request);
        if (had_no_reason)
            miss(asking.heard.cause, asking.heard.text);
    }
    return forks;
}

void launch_report_run(void)
{
    if (!asking.has_no_profile)
        return;
    struct start_plan plan = learning_next_plan();
    int server = why_not_by_profile(&plan) ? -1 : batch_connect();
    if (server < 0)
        return;
    message_send(server, &(struct message){MESSAGE_RAN, .request.program = learning_key()->hash},
                 -1);
    close(server);
}
