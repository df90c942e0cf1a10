/* Brings launches and standbys together. It starts no process: the pool (pool.h) decides, and this
 * passes the messages (protocol.h). All signals are blocked in its process. */
#include "cli/batch/service.h"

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
    enum cause cause;          /* that it gave as it ended */
    enum message_kind awaited; /* a caller's question that waits for standbys to end, or 0 */
    card_set cards;            /* that it asked about */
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
    char details[MAX_SERIES][sizeof((struct message){0}.text)]; /* of each series' trouble */
    struct {
        int pid; /* of a program that needs these cards, while it lives */
        card_set cards;
    } claims[MAX_CARDS];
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

static void note_claims(int pid, card_set cards)
{
    card_set all = 0;
    for (size_t i = 0; i < COUNT_OF(server.claims); i++) {
        __typeof__(*server.claims) *claim = &server.claims[i];
        if (claim->pid && !process_is_alive(claim->pid))
            claim->pid = 0;
        if (pid && (claim->pid == pid || !claim->pid)) {
            claim->cards = cards | (claim->pid ? claim->cards : 0);
            claim->pid = pid;
            pid = 0;
        }
        all |= claim->pid ? claim->cards : 0;
    }
    pool_yield(&server.pool, all | cards);
}

/* Passes a file of imports on to a Python template. `fallback` is the series that gets it if the
 * one that it is meant for is gone. */
static void route_imports(const struct message *message, int file, int fallback)
{
    int series = python_series_with_id(&server.pool, message->number);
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

/* Returns whether the caller is still needed, as a launch or a template. */
static bool hear_descendant(int index, const struct message *message, int file)
{
    struct peer *caller = &server.callers[index];
    int series = -1;
    if (message->kind == MESSAGE_ASK)
        pool_launch_asks(&server.pool, index, &message->request);
    else if (message->kind == MESSAGE_IMPORTS)
        route_imports(message, file, python_first_series(&server.pool, &message->request));
    else if ((series = pool_template_branched(&server.pool, message->number, message->facts.id)) >=
             0)
        become_template(caller, series);
    if (series >= 0)
        message_say(caller->socket, MESSAGE_BRANCH, 0);
    return message->kind == MESSAGE_ASK || series >= 0;
}

static void hear_caller(int index)
{
    struct peer *caller = &server.callers[index];
    struct message message;
    int file = -1;
    if (server.pool.launches[index].exists || caller->awaited ||
        !message_receive(caller->socket, &message, &file))
        message = (struct message){0};
    caller->cards = pool_cards_named(&server.pool, message.cards[0]);
    bool stays = (message.kind == MESSAGE_ASK || message.kind == MESSAGE_IMPORTS ||
                  message.kind == MESSAGE_BRANCH) &&
                 !server.ending && process_descends_from(caller->pid, server.batch) &&
                 hear_descendant(index, &message, file);
    close(file);
    if (stays)
        return;
    if (message.kind == MESSAGE_RAN && message.request.is_python)
        pool_python_ran(&server.pool, &message.request);
    else if (message.kind == MESSAGE_RAN)
        pool_program_ran(&server.pool, message.request.program);
    else if (message.kind == MESSAGE_HELD)
        pool_want_sizes(&server.pool, caller->cards);
    else if (message.kind == MESSAGE_YIELD)
        note_claims(caller->pid, caller->cards);
    else if (message.kind == MESSAGE_RELEASE)
        pool_release(&server.pool, CAUSE_RELEASED);
    if (message.kind == MESSAGE_USAGE) {
        struct message usage = pool_usage(&server.pool, message.request.program);
        message_send(caller->socket, &usage, -1);
    }
    caller->awaited = message.kind;
    if (message.kind < MESSAGE_HELD || message.kind > MESSAGE_RELEASE) {
        pool_launch_gone(&server.pool, index);
        hang_up(caller);
    }
}

static void keep_trouble(struct peer *peer, int series, const struct message *message)
{
    peer->cause = message->kind == MESSAGE_UNFIT ? message->cause : CAUSE_NONE;
    if (message->cause)
        memcpy(server.details[series], message->text, sizeof message->text);
}

static void hear_template(int series)
{
    struct peer *template = &server.templates[series];
    struct message message;
    int file = -1;
    if (!message_receive(template->socket, &message, &file)) {
        hang_up(template);
        pool_template_gone(&server.pool, series, template->cause);
        return;
    }
    keep_trouble(template, series, &message);
    if (message.kind == MESSAGE_TEMPLATE) {
        template->pid = message.number;
        pool_template_imported(&server.pool, series);
        if (server.pool.series[series].template_state == TEMPLATE_ENDING)
            kill(template->pid, SIGKILL);
    }
    if (message.kind == MESSAGE_READY) {
        pool_template_ready(&server.pool, series, message.bytes);
        pool_template_described(&server.pool, series, message.facts);
    }
    if (message.kind == MESSAGE_IMPORTS)
        route_imports(&message, file, series);
    close(file);
}

static void hear_standby(int index)
{
    struct peer *standby = &server.standbys[index];
    struct message message;
    if (!message_receive(standby->socket, &message, NULL)) {
        hang_up(standby);
        pool_standby_gone(&server.pool, index, standby->cause);
        return;
    }
    keep_trouble(standby, server.pool.standbys[index].series, &message);
    if (message.kind == MESSAGE_WAITER) {
        standby->waiter = message.number;
        standby->pid = (int)message.bytes;
    }
    if (message.kind == MESSAGE_CARDS)
        pool_standby_names_cards(&server.pool, index, &message);
    if (message.kind == MESSAGE_PARKED) {
        standby->pid = message.number;
        pool_standby_parked(&server.pool, index, &message);
    }
    if (message.kind == MESSAGE_MEASURED)
        pool_standby_measured(&server.pool, index, message.context_bytes);
    if (message.kind == MESSAGE_STARTED)
        pool_standby_started(&server.pool, index);
}

static void send_miss(struct pool_action action)
{
    struct peer *caller = &server.callers[action.launch];
    struct message miss = {MESSAGE_MISS, action.kind == ACTION_MISS_AND_FORK,
                           .cause = action.cause};
    bool has_detail = action.cause == CAUSE_TAKEOVER_FAILED || action.cause == CAUSE_NO_CONTEXT ||
                      action.cause == CAUSE_STALE || action.cause == CAUSE_VARIABLE_READ ||
                      action.cause == CAUSE_PYTHON_UNFIT ||
                      (action.cause == CAUSE_DIFFERS && action.number == EQUAL_COUNT);
    snprintf(miss.text, sizeof miss.text, "%s",
             has_detail                      ? server.details[action.series]
             : action.cause == CAUSE_DIFFERS ? equal_attribute_name(action.number)
                                             : "");
    message_send(caller->socket, &miss, -1);
    if (action.kind == ACTION_MISS)
        hang_up(caller);
    else
        become_template(caller, action.series);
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
    struct message fork = {MESSAGE_FORK,
                           .request.python.start = server.pool.standbys[action.standby].start};
    message_send(server.templates[action.series].socket, &fork, pair[1]);
    close(pair[1]);
}

/* A failed send needs no handling: the peer has gone, and its socket's end is the next event. */
static void carry_out(struct pool_action action)
{
    struct peer *caller = &server.callers[action.launch];
    const struct peer *standby = &server.standbys[action.standby < 0 ? 0 : action.standby];
    const struct peer *template = &server.templates[action.series];
    switch (action.kind) {
    case ACTION_OFFER:
        message_send(caller->socket,
                     &(struct message){MESSAGE_OFFER, standby->pid,
                                       .facts = server.pool.series[action.series].facts},
                     -1);
        message_send(standby->socket, &(struct message){.kind = MESSAGE_OFFER}, caller->socket);
        hang_up(caller);
        break;
    case ACTION_WAIT:
        message_say(caller->socket, MESSAGE_WAIT, action.number);
        break;
    case ACTION_MISS:
    case ACTION_MISS_AND_FORK:
        send_miss(action);
        break;
    case ACTION_FORK:
        send_fork(action);
        break;
    case ACTION_PROCEED:
        message_say(standby->socket, MESSAGE_PROCEED, action.number);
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
        (caller->awaited == MESSAGE_RELEASE && is_releasing_templates()))
        return;
    struct message answer = {caller->awaited,
                             .context_bytes = pool_card_bytes(pool, caller->cards)};
    message_send(caller->socket, &answer, -1);
    hang_up(caller);
}

static int64_t tend(void)
{
    int64_t next = pool_tend(&server.pool);
    for (size_t i = 0; i < server.pool.action_count; i++)
        carry_out(server.pool.actions[i]);
    server.pool.action_count = 0;
    for (struct peer *caller = server.callers; caller < server.callers + MAX_CALLERS; caller++)
        if (caller->connected && caller->awaited)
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

/* The budget is a share of what was free at the start, and other programs may need that later. */
static void look_around(void)
{
    note_claims(0, 0);
    continue_awaited();
    int64_t held = pool_host_bytes(&server.pool);
    if (held && limits_memory_left() < (uint64_t)server.pool.limits.host_bytes / 4)
        pool_release(&server.pool, CAUSE_HOST_FULL);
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
