/* A launch asks the server for a standby, and gives that its job. */
#include "shim/standby/job.h"

#include "common/batch/batch.h"
#include "common/policy/standby/handover.h"
#include "common/system/records.h"
#include "shim/core/state/log.h"
#include "shim/learn/driver_search.h"
#include "shim/learn/learning.h"
#include "shim/track/record.h"

#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

enum { ANSWER_MS = 2000, HANDOVER_MS = 10000 };

struct launch launch;

static struct {
    struct message heard;
    struct reason miss; /* why no standby took the job at the last attempt */
    bool has_no_profile;
    struct verdict verdict; /* of the last attempt */
    int64_t lost_ns;        /* in runs that were taken back */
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
    if (!batch_await(launch.socket, *milliseconds) ||
        !message_receive(launch.socket, &message, descriptor))
        return HEARD_NOTHING;
    asking.heard = message;
    if (message.kind == MESSAGE_MISS)
        asking.miss = message.miss.reason;
    *milliseconds = message.kind == MESSAGE_WAIT ? message.wait_ms + ANSWER_MS : HANDOVER_MS;
    return message.kind == MESSAGE_WAIT      ? HEARD_WAIT
           : message.kind == MESSAGE_OFFER   ? HEARD_OFFER
           : message.kind == MESSAGE_STARTED ? HEARD_STARTED
                                             : HEARD_MISS;
}

/* Returns if this process is to run the job. Gives true if the socket is a template's now. */
static bool hand_over(void)
{
    int standby = 0;
    int announcement = -1;
    int waiter = -1;
    int milliseconds = ANSWER_MS;
    enum launch_state state = LAUNCH_ASKING;
    struct python_request *python = &launch.job.request.python;
    asking.heard = (struct message){.kind = MESSAGE_ASK, .request = launch.job.request};
    message_send(launch.socket, &asking.heard, -1);
    asking.verdict.setback = python->setback = SETBACK_NONE;
    asking.miss = (struct reason){0};
    python->last_template = 0;
    while (state != LAUNCH_RUNS_ITSELF && state != LAUNCH_IS_PROXY) {
        enum launch_event event = hear(&milliseconds, &waiter);
        if (event == HEARD_MISS && asking.heard.miss.forks_template && state == LAUNCH_ASKING)
            return true; /* no job was sent */
        state = launch_step(state, event);
        if (event == HEARD_OFFER && state == LAUNCH_OFFERING) {
            python->last_template = asking.heard.offer.template_id;
            if (!launch.job.missed.cause)
                launch.job.missed.cause = asking.heard.offer.why_no_better;
            announcement = served_announce(standby = asking.heard.offer.standby_pid);
            if (!send_job(standby)) {
                asking.miss = reason_of(CAUSE_DIFFERS, "confinement");
                state = launch_step(state, HEARD_NOTHING);
            }
            proxy_prepare();
        }
        if (state == LAUNCH_CLOSING) {
            shutdown(launch.socket, SHUT_RD); /* as a proxy it would still have to answer */
            milliseconds = 0;
        }
    }
    int64_t began = now_ns();
    if (state == LAUNCH_IS_PROXY)
        asking.verdict = proxy_run(waiter, standby);
    else
        python->last_template = 0;
    if (standby && state != LAUNCH_IS_PROXY)
        proxy_cancel();
    asking.lost_ns += now_ns() - began;
    close(launch.socket);
    launch.socket = -1;
    close(announcement);
    if (!asking.miss.cause)
        asking.miss.cause = standby ? CAUSE_STANDBY_DIED : CAUSE_NO_SERVER;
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

/* Connects to the server, and fills in the job. Returns false if no standby can take it. */
static bool describe_job(struct request request)
{
    launch.job.request = request;
    launch.job.asked_at = now_ns();
    file_start("/proc/self/status", launch.status, sizeof launch.status);
    driver_search_note_start();
    launch.socket = batch_connect();
    launch.server = socket_peer(launch.socket);
    const char *unservable = launch.server ? unservable_attribute() : NULL;
    if (launch.server && !unservable) {
        find_stack();
        identity_describe();
        unservable = launch.job.identity.size > sizeof launch.job.identity.bytes
                         ? "over 64 KiB of attributes"
                         : NULL;
    }
    if (!launch.server || unservable) {
        log_debug("no standby can serve this launch: %s", unservable ? unservable : "no server");
        close(launch.socket);
        launch.socket = -1;
        return miss(unservable ? CAUSE_UNSERVABLE : CAUSE_NO_SERVER, unservable);
    }
    takeover_describe(&launch.job);
    return launch.has_asked = true;
}

/* Another template may suit a job that has come back, and another standby one that was refused.
 * Attempts stop once they have cost an eighth of what the script's imports take. */
static bool ask_for_python(const struct python_launch *python)
{
    enum { MOST_ATTEMPTS = 6, LEAST_IMPORT_MS = 2000 };
    static const enum cause CAUSES[] = {[SETBACK_DRIVER] = CAUSE_INPUT_DIFFERS,
                                        [SETBACK_INPUT] = CAUSE_INPUT_DIFFERS,
                                        [SETBACK_EFFECT] = CAUSE_EFFECT_FIRST,
                                        [SETBACK_STALE] = CAUSE_STALE};
    struct python_request *request = &launch.job.request.python;
    launch.job.is_kernel = python->is_kernel;
    launch.job.reads_script_from_stdin = python->rewind_script;
    for (int attempt = 1;; attempt++) {
        bool forks = hand_over();
        enum setback setback = request->setback = asking.verdict.setback;
        enum cause cause = setback ? CAUSES[setback] : asking.miss.cause;
        const char *detail = setback ? asking.verdict.detail : asking.miss.detail;
        log_debug("attempt %d at a standby: %s: %s", attempt, cause_text(cause), detail);
        /* The first cause says most: the later ones only follow from it. */
        if (attempt == 1 || launch.job.missed.cause == CAUSE_STANDBY_DIED) {
            launch.job.missed = reason_of(cause, detail);
            miss(cause, detail);
        }
        if (setback && python->rewind_script)
            python->rewind_script();
        if (setback == SETBACK_DRIVER)
            request->start = (struct start_wish){.driver = DRIVER_UNWANTED};
        bool may_suit_another = setback ? !asking.verdict.had_signal
                                        : cause == CAUSE_OUTDATED || cause == CAUSE_STALE ||
                                              cause == CAUSE_STANDBY_DIED;
        bool has_time = asking.lost_ns / 1000000 < MAX(request->import_ms, LEAST_IMPORT_MS) / 8;
        if (!forks && may_suit_another && attempt < MOST_ATTEMPTS && has_time &&
            (launch.socket = batch_connect()) >= 0)
            continue;
        if (setback) /* the server has not heard of it */
            launch_report_python_run();
        request->last_template = 0;
        request->setback = SETBACK_NONE;
        return forks;
    }
}

bool launch_ask(const struct standby_calls *calls, const struct python_launch *python)
{
    char path[BATCH_PATH_SIZE];
    launch.calls = calls;
    launch.is_python = python;
    launch.socket = -1;
    if (!batch_path(BATCH_SOCKET, path) || access(path, F_OK) != 0)
        return false;
    if (setting_is_given(settings(), "GPUFAST_EARLY") && !settings()->early)
        return miss(CAUSE_UNSERVABLE, "GPUFAST_EARLY=off");
    const struct start_plan *plan = learning_plan();
    struct request request = {learning_key()->hash, .asks_free_memory = plan->asks_free_memory,
                              .will_wait = (enum will_wait)(AWAITS_FORK - plan->works_first)};
    if (python) {
        request.will_wait = AWAITS_FORK;
        request.is_python = true;
        request.python = python->request;
        launch.python_command = python->command;
        return describe_job(request) && ask_for_python(python);
    }
    asking.has_no_profile = plan->why_no_standby;
    if (asking.has_no_profile)
        return miss(plan->why_no_standby, NULL);
    if (!describe_job(request))
        return false;
    bool forks = hand_over();
    log_debug("no standby serves this launch: %s: %s", cause_text(asking.miss.cause),
              asking.miss.detail);
    miss(asking.miss.cause, asking.miss.detail);
    return forks;
}

static void tell_server(const struct message *message, int file)
{
    int server = batch_connect();
    if (server < 0)
        return;
    message_send(server, message, file);
    close(server);
}

void launch_report_run(void)
{
    if (asking.has_no_profile && !learning_next_plan().why_no_standby)
        tell_server(&(struct message){MESSAGE_RAN, .request.program = learning_key()->hash}, -1);
}

struct python_request *launch_python_request(void)
{
    return launch.has_asked ? &launch.job.request.python : NULL;
}

void launch_report_python_run(void)
{
    tell_server(&(struct message){MESSAGE_RAN, .request = launch.job.request}, -1);
}

void launch_send_imports(int file, bool to_first)
{
    const struct request *request = &launch.job.request;
    int addressee = to_first ? 0 : request->python.last_template;
    tell_server(&(struct message){MESSAGE_IMPORTS, .imports = {addressee, *request}}, file);
}

bool launch_is_python(void)
{
    return launch.is_python;
}

char **launch_arguments(void)
{
    return launch.argv;
}
