/* Brings launches and standbys together. It starts no process: the pool (pool.h) decides, and this
 * passes the messages (protocol.h). All signals are blocked in its process. */
#include "cli/batch/service.h"

#include "cli/batch/trace.h"
#include "cli/util/cli.h"
#include "common/system/limits.h"
#include "common/system/processes.h"

#include <stdio.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum role { LISTENER, SIGNALS, CALLER, TEMPLATE, STANDBY };

/* Signals go only to a peer whose socket is still open, so its pid cannot be another's yet. */
struct peer {
    bool connected;
    int socket;
    int pid;
    int waiter;
    enum cause cause; /* that it gave as it exited */
    /* A caller's question that is answered once the standbys on these cards have exited. */
    enum message_kind question;
    card_set cards;
};

static struct {
    int events;
    int listener;
    int batch;
    bool ending;
    struct pool pool;
    struct peer callers[MAX_CALLERS];
    struct peer templates[MAX_SERIES];
    struct peer standbys[MAX_STANDBYS];
} server;

int server_listen(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    enum { FILES_NEEDED = 1024 }; /* a socket for each caller, template and standby */
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur < FILES_NEEDED) {
        warning("there will be no standbys: they need ulimit -n %d or more", FILES_NEEDED);
        return -1;
    }
    int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    errno = ENAMETOOLONG;
    if ((size_t)snprintf(address.sun_path, sizeof address.sun_path, "%s", path) <
            sizeof address.sun_path &&
        bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
        listen(listener, SOMAXCONN) == 0)
        return listener;
    warning("there will be no standbys: cannot listen at %s: %s", path, strerror(errno));
    close(listener);
    return -1;
}

static void watch(int socket, enum role role, int index, int operation)
{
    epoll_ctl(server.events, operation, socket,
              &(struct epoll_event){EPOLLIN, {.u32 = (unsigned)role << 16 | (unsigned)index}});
}

/* Another process may have a copy of the socket, and epoll would go on reporting it. */
static void hang_up(struct peer *peer)
{
    epoll_ctl(server.events, EPOLL_CTL_DEL, peer->socket, NULL);
    close(peer->socket);
    peer->connected = false;
}

static void accept_caller(void)
{
    int socket = accept4(server.listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    int pid = socket_peer(socket);
    int index = 0;
    while (index < MAX_CALLERS && server.callers[index].connected)
        index++;
    if (!pid || index == MAX_CALLERS) {
        close(socket);
        return;
    }
    server.callers[index] = (struct peer){true, socket, .pid = pid};
    watch(socket, CALLER, index, EPOLL_CTL_ADD);
}

/* Passes a file of imports on to a Python template. `fallback` is the series that gets it if the
 * one that it is meant for is gone. */
static void route_imports(const struct message *message, int file, int fallback)
{
    int series = python_series_with_id(&server.pool, message->imports.addressee_id);
    series = series < 0 ? fallback : series;
    if (series >= 0 && server.templates[series].connected && file >= 0)
        message_send(server.templates[series].socket, message, file);
}

static void become_template(struct peer *caller, int series)
{
    server.templates[series] = (struct peer){true, .socket = caller->socket};
    watch(caller->socket, TEMPLATE, series, EPOLL_CTL_MOD);
    caller->connected = false;
}

/* Only the batch's own descendants may be served, or change its templates. Returns whether the
 * caller stays connected, as a launch or a template. */
static bool hear_descendant(int index, const struct message *message, int file)
{
    struct peer *caller = &server.callers[index];
    if (server.ending || !process_descends_from(caller->pid, server.batch))
        return false;
    if (message->kind == MESSAGE_ASK) {
        pool_launch_asks(&server.pool, index, &message->request);
        return true;
    }
    if (message->kind == MESSAGE_IMPORTS) {
        route_imports(message, file, python_first_series(&server.pool, &message->imports.request));
        return false;
    }
    int series =
        pool_template_branched(&server.pool, message->branch.parent_id, message->branch.id);
    if (series >= 0) {
        become_template(caller, series);
        message_say(caller->socket, MESSAGE_BRANCH);
    }
    return series >= 0;
}

static bool await_standbys(struct peer *caller, enum message_kind question, uint64_t card_id)
{
    caller->question = question;
    caller->cards = pool_cards_named(&server.pool, card_id);
    if (question == MESSAGE_HELD)
        pool_want_sizes(&server.pool, caller->cards);
    else if (question == MESSAGE_YIELD)
        pool_claim_cards(&server.pool, caller->pid, caller->cards);
    else
        pool_release(&server.pool, CAUSE_RELEASED);
    return true;
}

/* Returns whether the caller stays connected. */
static bool hear_call(int index, const struct message *message, int file)
{
    struct peer *caller = &server.callers[index];
    switch (message->kind) {
    case MESSAGE_ASK:
    case MESSAGE_IMPORTS:
    case MESSAGE_BRANCH:
        return hear_descendant(index, message, file);
    case MESSAGE_HELD:
    case MESSAGE_YIELD:
        return await_standbys(caller, message->kind, message->card_id);
    case MESSAGE_RELEASE:
        return await_standbys(caller, message->kind, 0);
    case MESSAGE_RAN:
        if (message->request.is_python)
            pool_python_ran(&server.pool, &message->request);
        else
            pool_program_ran(&server.pool, message->request.program);
        return false;
    case MESSAGE_USAGE:
        message_send(caller->socket,
                     &(struct message){MESSAGE_HOLDINGS,
                                       .holdings = pool_usage(&server.pool, message->program)},
                     -1);
        return false;
    default:
        return false;
    }
}

/* A caller sends one message. Whatever follows it, its socket's end included, means that it has
 * gone. */
static void hear_caller(int index)
{
    struct peer *caller = &server.callers[index];
    struct message message;
    int file = -1;
    bool has_spoken = !server.pool.launches[index].exists && !caller->question &&
                      message_receive(caller->socket, &message, &file);
    if (has_spoken)
        trace_message("process", caller->pid, &message);
    if (!has_spoken || !hear_call(index, &message, file)) {
        pool_launch_gone(&server.pool, index);
        hang_up(caller);
    }
    close(file);
}

/* Returns false if the peer has gone. */
static bool receive(struct peer *peer, const char *role, int series, struct message *message,
                    int *file)
{
    bool has_spoken = message_receive(peer->socket, message, file);
    trace_message(role, peer->pid, has_spoken ? message : NULL);
    if (!has_spoken)
        hang_up(peer);
    if (has_spoken && message->kind == MESSAGE_UNFIT) {
        peer->cause = message->reason.cause;
        pool_note_reason(&server.pool, series, &message->reason);
    }
    return has_spoken;
}

static void hear_template(int series)
{
    struct peer *template = &server.templates[series];
    struct message message;
    int file = -1;
    if (!receive(template, "template", series, &message, &file)) {
        pool_template_gone(&server.pool, series, template->cause);
    } else if (message.kind == MESSAGE_TEMPLATE) {
        template->pid = message.template_pid;
        pool_template_imported(&server.pool, series);
        if (server.pool.series[series].template_state == TEMPLATE_ENDING)
            kill(template->pid, SIGKILL);
    } else if (message.kind == MESSAGE_READY) {
        pool_template_ready(&server.pool, series, message.ready.host_bytes);
        pool_template_described(&server.pool, series, message.ready.facts);
    } else if (message.kind == MESSAGE_IMPORTS) {
        route_imports(&message, file, series);
    }
    close(file);
}

static void hear_standby(int index)
{
    struct peer *standby = &server.standbys[index];
    struct message message;
    if (!receive(standby, "standby", server.pool.standbys[index].series, &message, NULL)) {
        pool_standby_gone(&server.pool, index, standby->cause);
    } else if (message.kind == MESSAGE_WAITER) {
        standby->waiter = message.pids.waiter;
        standby->pid = message.pids.standby;
    } else if (message.kind == MESSAGE_CARDS) {
        pool_standby_names_cards(&server.pool, index, &message.cards);
    } else if (message.kind == MESSAGE_PARKED) {
        pool_standby_parked(&server.pool, index, &message.parking);
    } else if (message.kind == MESSAGE_MEASURED) {
        pool_standby_measured(&server.pool, index, message.context_bytes);
    } else if (message.kind == MESSAGE_STARTED) {
        pool_standby_started(&server.pool, index);
    }
}

static void send_miss(struct pool_action action)
{
    struct peer *caller = &server.callers[action.launch];
    bool forks = action.kind == ACTION_MISS_AND_FORK;
    message_send(
        caller->socket,
        &(struct message){MESSAGE_MISS, .miss = {reason_of(action.cause, action.detail), forks}},
        -1);
    if (forks)
        become_template(caller, action.series);
    else
        hang_up(caller);
}

static void send_fork(struct pool_action action)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) != 0) {
        pool_standby_gone(&server.pool, action.standby, CAUSE_HOST_FULL);
        return;
    }
    server.standbys[action.standby] = (struct peer){true, .socket = pair[0]};
    watch(pair[0], STANDBY, action.standby, EPOLL_CTL_ADD);
    struct message fork = {MESSAGE_FORK, .start = server.pool.standbys[action.standby].start};
    message_send(server.templates[action.series].socket, &fork, pair[1]);
    close(pair[1]);
}

/* A failed send needs no handling: the peer has gone, and its socket's end is the next event. */
static void carry_out(struct pool_action action)
{
    struct peer *caller = &server.callers[action.launch];
    const struct peer *standby = &server.standbys[action.standby < 0 ? 0 : action.standby];
    const struct peer *template = &server.templates[action.series];
    trace_action(&action, caller->pid, standby->pid);
    switch (action.kind) {
    case ACTION_OFFER:
        message_send(
            caller->socket,
            &(struct message){
                MESSAGE_OFFER,
                .offer = {standby->pid, server.pool.series[action.series].facts.id, action.cause}},
            -1);
        message_send(standby->socket, &(struct message){.kind = MESSAGE_LAUNCH}, caller->socket);
        hang_up(caller);
        break;
    case ACTION_WAIT:
        message_send(caller->socket, &(struct message){MESSAGE_WAIT, .wait_ms = action.wait_ms},
                     -1);
        break;
    case ACTION_MISS:
    case ACTION_MISS_AND_FORK:
        send_miss(action);
        break;
    case ACTION_FORK:
        send_fork(action);
        break;
    case ACTION_PROCEED:
        message_send(standby->socket,
                     &(struct message){MESSAGE_PROCEED, .permission = action.permission}, -1);
        break;
    case ACTION_END_STANDBY: /* its waiter ends it, unless it has just taken a job */
        if (standby->connected && shutdown(standby->socket, SHUT_WR) == 0 && standby->waiter)
            kill(standby->waiter, SIGCONT);
        break;
    case ACTION_END_TEMPLATE:
        if (template->connected && shutdown(template->socket, SHUT_WR) == 0 && template->pid)
            kill(template->pid, SIGKILL);
        break;
    }
}

static bool is_releasing_templates(void)
{
    for (int series = 0; series < MAX_SERIES; series++)
        if (server.pool.series[series].template_state == TEMPLATE_ENDING &&
            server.templates[series].pid)
            return true;
    return false;
}

static void answer_caller(struct peer *caller)
{
    struct pool *pool = &server.pool;
    if (pool_is_releasing(pool, caller->cards) ||
        (caller->question == MESSAGE_RELEASE && is_releasing_templates()))
        return;
    struct message answer = {MESSAGE_HOLDINGS,
                             .holdings.card_bytes = pool_card_bytes(pool, caller->cards)};
    message_send(caller->socket, &answer, -1);
    hang_up(caller);
}

static int64_t tend(void)
{
    int64_t next = pool_tend(&server.pool);
    pool_check(&server.pool);
    for (size_t i = 0; i < server.pool.action_count; i++)
        carry_out(server.pool.actions[i]);
    server.pool.action_count = 0;
    for (struct peer *caller = server.callers; caller < server.callers + MAX_CALLERS; caller++)
        if (caller->connected && caller->question)
            answer_caller(caller);
    return next;
}

/* One event at a time, since each may end a peer that the next would be about. */
static void hear_one(int milliseconds)
{
    struct epoll_event event = {0};
    bool heard = epoll_wait(server.events, &event, 1, milliseconds) == 1;
    server.pool.now = now_ns();
    int index = (int)(event.data.u32 & 0xffff);
    enum role role = (enum role)(event.data.u32 >> 16);
    if (heard && role == LISTENER)
        accept_caller();
    else if (heard && role == SIGNALS)
        server.ending = true;
    else if (heard)
        (role == CALLER ? hear_caller : role == TEMPLATE ? hear_template : hear_standby)(index);
}

static void continue_if_stopped(int pid)
{
    if (pid && process_is_stopped(pid))
        kill(pid, SIGCONT);
}

/* SIGSTOP may have reached a template or a standby, as from `pkill -STOP`. While a launch waits for
 * one, it must not stay stopped. A standby that runs a job is the user's to stop. */
static void continue_awaited(void)
{
    for (int series = 0; series < MAX_SERIES; series++)
        if (server.templates[series].connected && pool_is_awaited(&server.pool, series))
            continue_if_stopped(server.templates[series].pid);
    for (int index = 0; index < MAX_STANDBYS; index++) {
        const struct standby *standby = &server.pool.standbys[index];
        if (server.standbys[index].connected && standby->state != STANDBY_RUNNING &&
            pool_is_awaited(&server.pool, standby->series)) {
            continue_if_stopped(server.standbys[index].waiter);
            continue_if_stopped(server.standbys[index].pid);
        }
    }
}

/* Tells the pool of what no message announces. */
static void look_around(void)
{
    for (int claim = 0; claim < MAX_CLAIMS; claim++)
        if (server.pool.claims[claim].pid && !process_is_alive(server.pool.claims[claim].pid))
            pool_claimant_gone(&server.pool, claim);
    if (pool_host_bytes(&server.pool))
        pool_hear_memory_left(&server.pool, limits_memory_left());
    continue_awaited();
}

void server_run(int listener, struct pool_limits limits)
{
    enum { LOOK_AROUND_NS = 100000000 };
    sigset_t stop = signal_set_of(SIGTERM);
    int signals = signalfd(-1, &stop, SFD_CLOEXEC);
    server.events = epoll_create1(EPOLL_CLOEXEC);
    server.listener = listener;
    listen(listener, SOMAXCONN); /* again, so that SO_PEERCRED names this process */
    server.batch = getppid();
    server.pool.limits = limits;
    watch(signals, SIGNALS, 0, EPOLL_CTL_ADD);
    watch(listener, LISTENER, 0, EPOLL_CTL_ADD);
    for (int64_t next = 0, looked = 0; !server.ending; next = tend()) {
        int64_t wait = (next - now_ns()) / 1000000 + 1;
        hear_one(listener < 0 ? -1 : wait > 0 ? (int)wait : 0);
        if (server.pool.now - looked > LOOK_AROUND_NS) {
            tend(); /* first, since a launch may be waiting */
            look_around();
            looked = server.pool.now;
        }
    }
    close(signals);
    close(listener);
    int64_t deadline = now_ns() + 10000000000;
    do {
        pool_release(&server.pool, CAUSE_RELEASED);
        tend();
        if (!pool_is_releasing(&server.pool, ~(card_set)0) && !is_releasing_templates())
            break;
        hear_one(100);
    } while (now_ns() < deadline);
}
