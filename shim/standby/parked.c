/* A standby starts the driver and its contexts, parks, checks a launch, and takes its job. */
#include "shim/standby/job.h"

#include "common/policy/standby/handover.h"
#include "common/system/teardown.h"
#include "shim/core/cards.h"
#include "shim/core/driver.h"
#include "shim/core/state/lock.h"
#include "shim/core/state/log.h"
#include "shim/kernels/kernels.h"
#include "shim/learn/learning.h"
#include "shim/learn/queues.h"
#include "shim/start/named_cards.h"
#include "shim/track/record.h"

#include <stdlib.h>
#include <unistd.h>

enum { JOB_MS = 2000, LOOK_AGAIN_MS = 500, QUIET_MS = 50, MEASUREMENTS = 3 };

static struct {
    enum handover_state state;
    card_set cards;
    int measurements; /* still to try */
    int launch;       /* its socket, or -1 */
    bool has_parked;
    bool copies_pages;
    size_t descriptor_count;
    int descriptors[MAX_DESCRIPTORS];
    struct offer offer;
    struct message parked; /* a MESSAGE_PARKED */
    struct message heard;
    _Atomic size_t names_size;
    char names[1 << 14]; /* of the variables that the driver has read; LOCK_STATE is for adding */
    struct job job;      /* AT_EXECFN will point into it */
} standby;

static void note_variable(const char *name)
{
    size_t size = strlen(name) + 1;
    if (standby.state >= HANDOVER_TAKING)
        return;
    lock_take(LOCK_STATE);
    const char *known = standby.names;
    while (known < standby.names + standby.names_size && strcmp(known, name) != 0)
        known += strlen(known) + 1;
    if (known == standby.names + standby.names_size &&
        standby.names_size + size < sizeof standby.names) {
        memcpy(standby.names + standby.names_size, name, size);
        standby.names_size += size;
    }
    lock_release(LOCK_STATE);
}

static const char *changed_variable(void)
{
    const char *end = standby.names + standby.names_size;
    for (const char *name = standby.names; name < end; name += strlen(name) + 1) {
        const char *old = variable_in(standby.offer.own_environment.each, name);
        const char *new = variable_in(standby.offer.environment.each, name);
        if (old && new ? strcmp(old, new) != 0 : old != new)
            return name;
    }
    return NULL;
}

/* Makes the card's primary context current until leave_card. */
static bool enter_card(int card, size_t *free_bytes, size_t *total_bytes)
{
    CUcontext context = NULL;
    return driver.cuDevicePrimaryCtxRetain(&context, card) == CUDA_SUCCESS &&
           driver.cuCtxSetCurrent(context) == CUDA_SUCCESS &&
           driver.cuMemGetInfo(free_bytes, total_bytes) == CUDA_SUCCESS;
}

static void leave_card(int card)
{
    driver.cuCtxSetCurrent(NULL);
    driver.cuDevicePrimaryCtxRelease(card);
}

/* A standby leaves a card that is three quarters full, unless a helper is about to free it. */
static void check_cards(void)
{
    for (card_set rest = standby.cards; rest; rest &= rest - 1) {
        size_t free_bytes = 0;
        size_t total_bytes = 0;
        int64_t began = now_ns();
        bool was_freeing = teardown_is_under_way(began);
        if (!enter_card(__builtin_ctzll(rest), &free_bytes, &total_bytes) ||
            (free_bytes < total_bytes / 4 && !was_freeing))
            standby_quit(CAUSE_CARD_FULL, NULL);
        leave_card(__builtin_ctzll(rest));
    }
}

/* The driver does not tell what a context takes, so a second one is made. The answer counts only if
 * the same is free afterwards as before, and so no other process has interfered. */
static int64_t measure_context(int card)
{
    size_t free_bytes[3] = {0};
    size_t total_bytes = 0;
    CUcontext second = NULL;
    if (driver.create_context && driver.destroy_context &&
        enter_card(card, &free_bytes[0], &total_bytes)) {
        if (driver.create_context(&second, 0, card) == CUDA_SUCCESS) {
            driver.cuMemGetInfo(&free_bytes[1], &total_bytes);
            driver.destroy_context(second);
        }
        leave_card(card);
        if (enter_card(card, &free_bytes[2], &total_bytes))
            leave_card(card);
    }
    return free_bytes[0] == free_bytes[2] && free_bytes[1] && free_bytes[1] < free_bytes[0]
               ? (int64_t)(free_bytes[0] - free_bytes[1])
               : 0;
}

/* Returns whether the driver has started. A Python standby is worth having without it. */
static bool start_driver(void)
{
    if (launch.is_python)
        learning_follow(launch.start);
    else
        learning_read_again();
    if (launch.is_python && launch.start.driver != DRIVER_WANTED)
        return false;
    if (learning_plan()->why_no_standby)
        standby_quit(CAUSE_NO_CONTEXT, cause_text(learning_plan()->why_no_standby));
    if (driver_is_bound()) /* the program is linked with it, and its constructors have yet to run */
        object_open(DRIVER_SONAME, RTLD_LAZY);
    queues_watch_getenv(note_variable);
    launch.calls->start_driver();
    if (!driver_started_here() || (driver_under_mps() && !launch.is_python))
        standby_quit(CAUSE_NO_DRIVER, NULL);
    return true;
}

static void name_cards(struct wanted_cards *cards)
{
    size_t count = 0;
    for (card_set rest = standby.cards ? standby.cards : 1; rest && count < MAX_CARDS_NAMED;
         rest &= rest - 1) {
        int card = __builtin_ctzll(rest);
        size_t bytes = 0;
        if (standby.cards && driver.get_total_memory)
            driver.get_total_memory(&bytes, card);
        cards->ids[count++] = driver_started_here() ? driver_card_id(card) : 1;
        cards->smallest_bytes =
            count == 1 ? (int64_t)bytes : MIN((int64_t)bytes, cards->smallest_bytes);
    }
}

void standby_start(void)
{
    take_title("gpufast-standby");
    /* So that the driver's descriptors lie above those that a launch may have, as the two sockets
     * do. This also closes whatever the template had here. */
    for (int number = STDERR_FILENO + 1; number < LOW_DESCRIPTORS; number++)
        dup2(STDERR_FILENO, number);
    standby.launch = -1;
    standby.offer.own_environment = process_strings(getpid(), "environ");
    int64_t inherited_bytes = own_host_bytes();
    standby.cards = start_driver() ? named_cards_wanted(true) : 0;
    for (card_set rest = standby.cards; rest; rest &= rest - 1) {
        enum cause why_not = cards_why_not(__builtin_ctzll(rest));
        if (why_not && !launch.is_python)
            standby_quit(CAUSE_NO_CONTEXT, cause_text(why_not));
        standby.cards = why_not ? 0 : standby.cards;
    }

    standby.heard = (struct message){MESSAGE_CARDS, .cards = {{0}, 0}};
    name_cards(&standby.heard.cards);
    if (!message_send(launch.socket, &standby.heard, -1) ||
        !message_await(launch.socket, -1, &standby.heard, NULL))
        standby_quit(CAUSE_NONE, NULL);
    struct permission may = standby.heard.permission;
    standby.cards = may.makes_contexts ? standby.cards : 0;
    standby.measurements = standby.cards && may.measures_context ? MEASUREMENTS : 0;
    standby.copies_pages = may.copies_pages;
    named_cards_start(standby.cards);
    if (!launch.is_python && cards_any_pending())
        library_data_fill();
    if (!may.parks_at_once) {
        cards_wait_all("a standby");
        check_cards();
    }
    standby.parked =
        (struct message){MESSAGE_PARKED, .parking.host_bytes = own_host_bytes() - inherited_bytes};
}

static void free_strings(struct strings *strings)
{
    free(strings->each);
    free(strings->start);
    *strings = (struct strings){0};
}

static void tell_launch_of_miss(enum cause cause, const char *detail)
{
    message_send(standby.launch,
                 &(struct message){MESSAGE_MISS, .miss.reason = reason_of(cause, detail)}, -1);
}

/* The server hears first, so that it knows of the cause when the launch asks again. */
void standby_refuse(enum cause cause, const char *detail)
{
    log_debug("refuses a job: %s: %s", cause ? cause_text(cause) : "it has not come",
              detail ? detail : "");
    standby.parked.parking.refusal = reason_of(cause, detail);
    message_send(launch.socket, &standby.parked, -1);
    if (standby.launch >= 0) {
        tell_launch_of_miss(cause ? cause : CAUSE_STANDBY_DIED, detail);
        close(standby.launch);
    }
    standby.launch = -1;
    while (standby.descriptor_count)
        close(standby.descriptors[--standby.descriptor_count]);
    free_strings(&standby.offer.arguments);
    free_strings(&standby.offer.environment);
    standby.state = handover_step(standby.state, false);
}

static _Noreturn void give_up(enum cause cause, const char *detail)
{
    tell_launch_of_miss(cause, detail);
    standby_quit(cause, detail);
}

static void use_idle_time(void)
{
    if (waiter_is_gone())
        standby_quit(CAUSE_NONE, NULL);
    check_cards();
    if (!standby.measurements || teardown_is_under_way(now_ns()))
        return;
    int64_t bytes = measure_context(__builtin_ctzll(standby.cards));
    standby.measurements = bytes ? 0 : standby.measurements - 1;
    if (bytes)
        message_send(launch.socket, &(struct message){MESSAGE_MEASURED, .context_bytes = bytes},
                     -1);
}

/* Returns true if there is more to do, because a launch has come or threads are still loading. */
static bool bring_kernels(void)
{
    enum ahead_step step = STEP_NOTHING_LEFT;
    int card = standby.cards ? __builtin_ctzll(standby.cards) : 0;
    kernels_refresh();
    if (!standby.cards || cards_any_pending() || !ahead_has_kernels_left() ||
        !enter_card(card, &(size_t){0}, &(size_t){0}))
        return ahead_is_pending();
    do
        step = ahead_bring_next();
    while (step != STEP_NOTHING_LEFT && !socket_await(launch.socket, step == STEP_AWAITS_THREADS));
    leave_card(card);
    return step != STEP_NOTHING_LEFT;
}

/* Kernels come first, since they save a run more than its own copy of the pages does. */
static void await_offer(void)
{
    for (int64_t looked_at = now_ns(); !socket_await(launch.socket, 0);) {
        if (!bring_kernels())
            standby.copies_pages = standby.copies_pages && !shared_pages_copy();
        if (socket_await(launch.socket, QUIET_MS))
            return;
        if (standby.measurements == MEASUREMENTS ||
            now_ns() - looked_at > LOOK_AGAIN_MS * 1000000LL) {
            use_idle_time();
            looked_at = now_ns();
        }
    }
}

static bool receive_job(void)
{
    await_offer();
    if (!message_receive(launch.socket, &standby.heard, &standby.launch) || waiter_is_gone())
        standby_quit(CAUSE_NONE, NULL);
    if (!socket_await(standby.launch, JOB_MS))
        return false;
    struct job *job = &standby.job;
    standby.descriptor_count = MAX_DESCRIPTORS;
    size_t size = packet_receive(standby.launch, job, sizeof *job, standby.descriptors,
                                 &standby.descriptor_count);
    if (size >= offsetof(struct job, identity.bytes) &&
        job->descriptor_count != standby.descriptor_count)
        give_up(CAUSE_TAKEOVER_FAILED, "ulimit -n is too low");
    return size >= offsetof(struct job, identity.bytes) && job->kind == MESSAGE_JOB &&
           size == offsetof(struct job, identity.bytes) + job->identity.size &&
           job->pid == socket_peer(standby.launch) && job->standby == getpid();
}

/* Gives what differs, or NULL. */
static const char *difference(void)
{
    int attribute = identity_difference(&launch.job, &standby.job);
    if (attribute >= 0)
        return equal_attribute_name(attribute);
    if (!may_inspect(standby.job.pid))
        return equal_attribute_name(EQUAL_confinement);
    if (!launch.is_python && standby.job.plan != plan_digest())
        give_up(CAUSE_OUTDATED, NULL);
    standby.offer.arguments = process_strings(standby.job.pid, "cmdline");
    standby.offer.environment = process_strings(standby.job.pid, "environ");
    if (!standby.offer.arguments.count || !standby.offer.arguments.each ||
        !standby.offer.environment.each)
        return equal_attribute_name(EQUAL_argument_count);
    standby.offer.is_kernel = standby.job.is_kernel;
    return changed_variable();
}

const struct offer *standby_await_job(void)
{
    if (!standby.has_parked)
        message_send(launch.socket, &standby.parked, -1);
    standby.has_parked = true;
    for (;;) {
        standby.state = handover_step(standby.state, receive_job());
        const char *differing = standby.state == HANDOVER_CHECKING ? difference() : NULL;
        if (standby.state == HANDOVER_CHECKING && !differing)
            return &standby.offer;
        standby_refuse(differing && process_is_alive(standby.job.pid) ? CAUSE_DIFFERS : CAUSE_NONE,
                       differing);
    }
}

void standby_accept(void)
{
    const struct job *job = &standby.job;
    log_debug("takes the job of the launch %d", job->pid);
    standby.state = handover_step(standby.state, true);
    const char *failed = takeover(job, standby.descriptors, &standby.offer);
    int waiter = failed ? -1 : waiter_claim(job->pid);
    standby.state = handover_step(standby.state, waiter >= 0);
    if (standby.state == HANDOVER_SENDING)
        standby.state = handover_step(
            standby.state,
            message_send(standby.launch, &(struct message){.kind = MESSAGE_STARTED}, waiter));
    /* A launch that has died, or has given up, is no fault of the template's. */
    if (standby.state != HANDOVER_RUNS)
        give_up(failed && process_is_alive(job->pid) ? CAUSE_TAKEOVER_FAILED : CAUSE_OUTDATED,
                failed);
    message_say(launch.socket, MESSAGE_STARTED);
    close(waiter);
    /* Until the launch is a proxy, a signal that the job handles would end it, and SIGSTOP would
     * stop it alone. */
    int memory = -1;
    if (!message_await(standby.launch, -1, &standby.heard, &memory) ||
        (launch.is_python && !probation_join(memory, standby.launch)))
        standby_quit(CAUSE_NONE, NULL);
    if (!launch.is_python)
        close(standby.launch);
    close(launch.socket);
    launch.socket = -1;
    launch.job.request = job->request;
    log_in_background(false);
    served_note_proxy(job->pid);
    record_standby(CAUSE_SERVED, NULL);
    record_first_attempt(job->missed.cause, job->missed.detail);
    launch.calls->begin_run(job->asked_at);
    takeover_unblock_signals(job);
}

void standby_begin_probation(int64_t longest_ns, const char *bytecode)
{
    probation_begin(&standby.job, longest_ns, bytecode);
}
