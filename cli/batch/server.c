#include "cli/batch/server.h"

#include "cli/batch/pool.h"
#include "common/batch/protocol.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_CALLERS = 128 };

/* A connection whose first message has yet to come, or that waits for the card's memory. */
static struct caller {
    int socket;
    int pid; /* 0: the place is free */
    bool awaits_memory;
} callers[MAX_CALLERS];

static int listening = -1;
static int signals = -1;
static int batch;
static bool ending;

int server_listen(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    enum { FILES_NEEDED = 1024 }; /* poll takes no more places than ulimit -n */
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

static void hang_up(struct caller *caller)
{
    close(caller->socket);
    caller->pid = 0;
}

static void accept_caller(void)
{
    int socket = accept4(listening, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    int pid = socket_peer(socket);
    struct caller *caller = callers;
    while (caller < callers + MAX_CALLERS && caller->pid)
        caller++;
    if (pid && caller < callers + MAX_CALLERS && process_descends_from(pid, batch))
        *caller = (struct caller){socket, pid, false};
    else
        close(socket);
}

/* Gives why no standby takes the launch, or NULL. */
static const char *offer(const struct caller *caller, struct message *job, const int *descriptors)
{
    struct kind *kind = kind_of(job->identity, caller->pid);
    struct standby *standby = kind ? pool_take(kind, job->number) : NULL;
    if (!standby)
        return kind && kind->trouble  ? kind->trouble
               : kind && kind->wanted ? "no standby was ready"
                                      : "no standby matches its files, number of arguments, "
                                        "variables and credentials yet";
    job->pid = caller->pid;
    if (!message_send(standby->socket, job, descriptors)) {
        pool_end(standby);
        return "its standby has died";
    }
    standby->state = OFFERED;
    standby->since = now_ns();
    standby->launcher = caller->socket;
    standby->launcher_pid = caller->pid;
    return NULL;
}

static void hear_caller(struct caller *caller)
{
    struct message message;
    int descriptors[MAX_DESCRIPTORS];
    if (caller->awaits_memory || !message_receive(caller->socket, &message, descriptors)) {
        hang_up(caller);
        return;
    }
    const char *why_not = message.kind == MESSAGE_ASK ? offer(caller, &message, descriptors) : "";
    for (int i = 0; i < message.count; i++)
        close(descriptors[i]);
    struct kind *kind =
        message.kind == MESSAGE_WANT ? kind_of(message.identity, caller->pid) : NULL;
    if (kind)
        pool_note_ending(kind, false);
    if (message.kind == MESSAGE_YIELD) {
        pool_step_aside();
        caller->awaits_memory = true;
    } else if (why_not) {
        message_say(caller->socket, MESSAGE_MISS, 0, why_not);
        hang_up(caller);
    } else {
        caller->pid = 0; /* the standby has its socket now */
    }
}

static void drop_launcher(struct standby *standby)
{
    close(standby->launcher);
    standby->launcher = -1;
}

static void hear_standby(struct standby *standby)
{
    struct message message = {0};
    bool heard = message_receive(standby->socket, &message, NULL);
    if (heard && message.kind == MESSAGE_PARKED) {
        pool_note_card(message.number);
        standby->state = standby->state == STARTING ? PARKED : standby->state;
    } else if (heard && message.kind == MESSAGE_READY &&
               message_say(standby->launcher, MESSAGE_TAKEN, standby->pid, NULL)) {
        message_say(standby->socket, MESSAGE_GO, 0, NULL);
        close(standby->socket);
        standby->socket = -1;
        standby->state = RUNNING;
    } else {
        /* A standby that fails by itself would do so again. One whose launcher has died would not.
         */
        if (heard && message.kind == MESSAGE_UNFIT &&
            (standby->state != OFFERED || process_is_alive(standby->launcher_pid)))
            pool_suspend(standby->kind, text_of("%s", message.text));
        pool_end(standby);
    }
}

static void hear_launcher(struct standby *standby)
{
    struct message message;
    if (message_receive(standby->launcher, &message, NULL) && message.kind == MESSAGE_SIGNAL) {
        kill(standby->pid, message.number);
        return;
    }
    drop_launcher(standby);
    pool_end(standby);
}

static void note_status(struct standby *standby, int status)
{
    bool running = standby->state == RUNNING;
    standby->stopped = WIFSTOPPED(status);
    if (WIFCONTINUED(status)) {
        if (running)
            kill(standby->launcher_pid, SIGCONT);
        return;
    }
    if (running)
        message_say(standby->launcher, MESSAGE_STATUS, status, NULL);
    if (standby->stopped)
        return;
    if (running)
        pool_note_ending(standby->kind, true);
    else if (WIFEXITED(status) ? standby->state != ENDING && !standby->kind->trouble
                               : WTERMSIG(status) != SIGKILL)
        pool_suspend(standby->kind, "a standby failed as it started");
    if (!running)
        message_say(standby->launcher, MESSAGE_MISS, 0,
                    standby->kind->trouble ? standby->kind->trouble : "its standby has died");
    drop_launcher(standby);
    close(standby->socket);
    standby->state = FREE;
}

static void hear_signals(void)
{
    for (struct signalfd_siginfo info; read(signals, &info, sizeof info) > 0;)
        ending |= info.ssi_signo == SIGTERM;
    for (struct standby *standby = standbys; standby < standbys + MAX_STANDBYS; standby++)
        for (int status = 0; standby->state != FREE &&
                             waitpid(standby->pid, &status, WNOHANG | WUNTRACED | WCONTINUED) > 0;)
            note_status(standby, status);
}

/* A launcher cannot catch SIGSTOP to pass it on. */
static void follow_stopped_launchers(void)
{
    for (struct standby *standby = standbys; standby < standbys + MAX_STANDBYS; standby++)
        if (standby->state == RUNNING && !standby->stopped &&
            process_is_stopped(standby->launcher_pid)) {
            kill(standby->pid, SIGSTOP);
            if (!process_is_stopped(standby->launcher_pid))
                kill(standby->pid, SIGCONT);
        }
}

/* Places without a descriptor hold -1, which poll passes over. */
static void serve_once(int timeout_ms)
{
    struct {
        struct pollfd listener, signals, callers[MAX_CALLERS], standbys[MAX_STANDBYS],
            launchers[MAX_STANDBYS];
    } watched = {.listener = {listening, POLLIN, 0}, .signals = {signals, POLLIN, 0}};
    for (int i = 0; i < MAX_CALLERS; i++)
        watched.callers[i] = (struct pollfd){callers[i].pid ? callers[i].socket : -1, POLLIN, 0};
    for (int i = 0; i < MAX_STANDBYS; i++) {
        watched.standbys[i] =
            (struct pollfd){standbys[i].state ? standbys[i].socket : -1, POLLIN, 0};
        watched.launchers[i] =
            (struct pollfd){standbys[i].state ? standbys[i].launcher : -1, POLLIN, 0};
    }
    poll((struct pollfd *)&watched,
         listening < 0 && !ending ? 2 : sizeof watched / sizeof(struct pollfd), timeout_ms);

    for (int i = 0; i < MAX_STANDBYS; i++) {
        if (watched.standbys[i].revents)
            hear_standby(&standbys[i]);
        if (watched.launchers[i].revents)
            hear_launcher(&standbys[i]);
    }
    hear_signals();
    follow_stopped_launchers();
    for (int i = 0; i < MAX_CALLERS; i++) {
        if (watched.callers[i].revents)
            hear_caller(&callers[i]);
        if (callers[i].pid && callers[i].awaits_memory && !pool_count(NULL, ENDING, ENDING))
            hang_up(&callers[i]);
    }
    if (watched.listener.revents)
        accept_caller();
}

void server_run(int listener, int most_standbys)
{
    sigset_t heard;
    sigemptyset(&heard);
    sigaddset(&heard, SIGTERM);
    sigaddset(&heard, SIGCHLD);
    signals = signalfd(-1, &heard, SFD_NONBLOCK | SFD_CLOEXEC);
    listening = listener;
    batch = getppid();
    pool_set_limit(most_standbys);
    while (!ending)
        serve_once(listener < 0 ? -1 : pool_tend());
}

bool server_end_standbys(void)
{
    close(listening);
    listening = -1;
    for (struct caller *caller = callers; caller < callers + MAX_CALLERS; caller++)
        if (caller->pid)
            hang_up(caller);
    pool_step_aside();
    while (pool_count(NULL, ENDING, ENDING))
        serve_once(-1);
    return pool_count(NULL, RUNNING, RUNNING);
}

void server_see_jobs_out(void)
{
    enum { LOOK_AGAIN_MS = 100 };
    while (pool_count(NULL, RUNNING, ENDING))
        serve_once(LOOK_AGAIN_MS);
}
