/* A template is a fork of a launch, made before any of the program's code has run. So it has the
 * launch's own libraries, namespaces and confinement. It stays in this file's loop, and forks
 * standbys, which stay in parked.c until a launch gives them a job. So nothing can run unasked. */
#include "shim/standby/job.h"

#include "common/batch/batch.h"
#include "common/system/records.h"
#include "shim/core/state/log.h"
#include "shim/core/state/signals.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static void say_unfit(enum cause cause, const char *detail)
{
    if (cause)
        log_debug("gives up: %s: %s", cause_text(cause), detail ? detail : "");
    message_send(launch.socket,
                 &(struct message){MESSAGE_UNFIT, .reason = reason_of(cause, detail)}, -1);
}

void standby_quit(enum cause cause, const char *detail)
{
    say_unfit(cause, detail);
    for (;;)
        syscall(SYS_exit_group, 1);
}

void template_decline(enum cause cause, const char *detail)
{
    say_unfit(cause, detail);
    close(launch.socket);
    launch.socket = -1;
}

int64_t own_host_bytes(void)
{
    char pages[128]; /* in all, resident, and of files */
    char *rest = strchr(file_start("/proc/self/statm", pages, sizeof pages), ' ');
    int64_t resident = rest ? strtoll(rest, &rest, 10) : 0;
    return rest ? (resident - strtoll(rest, NULL, 10)) * getpagesize() : 0;
}

static void close_unless_kept(int folder, const char *name, void *kept)
{
    int descriptor = (int)strtol(name, NULL, 10);
    if (descriptor != folder && descriptor != *(int *)kept)
        close(descriptor);
}

void descriptors_close_all_but(int kept)
{
    folder_each("/proc/self/fd", close_unless_kept, &kept);
}

/* The launch waits for this process, so no pipe or lock of its outlives it here. */
static void drop_launchs_things(void)
{
    int high = fcntl(launch.socket, F_DUPFD_CLOEXEC, LOW_DESCRIPTORS);
    if (high < 0)
        standby_quit(CAUSE_TAKEOVER_FAILED, "ulimit -n is too low");
    launch.socket = high;
    descriptors_close_all_but(launch.socket);
    for (int standard = 0; standard <= STDERR_FILENO; standard++)
        open("/dev/null", O_RDWR);
    setpgid(0, 0);
}

void template_announce(void)
{
    message_send(launch.socket, &(struct message){MESSAGE_TEMPLATE, .template_pid = getpid()}, -1);
}

static void become_template(int first_parent)
{
    setpgid(0, 0);
    while (getppid() == first_parent)
        usleep(50);
    /* Any other process that adopts orphans might wait for this one. */
    if (getppid() != batch_pid())
        standby_quit(CAUSE_TAKEOVER_FAILED, "a subreaper stands between the launch and the batch");
    if (!take_title("gpufast-template"))
        standby_quit(CAUSE_TAKEOVER_FAILED, "the kernel lacks PR_SET_MM_MAP");
    template_announce();
}

bool template_fork(void)
{
    sigset_t before = signals_block();
    /* Without an exit signal, so that the launch gets no SIGCHLD. */
    long between = syscall(SYS_clone, 0L, NULL, NULL, NULL, NULL);
    if (between == 0) {
        int own_pid = (int)syscall(SYS_getpid);
        drop_launchs_things();
        log_in_background(true);
        if (libc_fork() != 0)
            syscall(SYS_exit_group, 0);
        become_template(own_pid);
        return true;
    }
    if (between > 0)
        waitpid((pid_t)between, NULL, __WALL);
    close(launch.socket);
    launch.socket = -1;
    signals_restore(&before);
    return false;
}

void template_describe(struct template_facts facts)
{
    /* Imports that it has yet to read count too, or a launch would not wait for them. */
    static struct message next;
    if (!facts.importing && recv(launch.socket, &next, sizeof next, MSG_PEEK | MSG_DONTWAIT) > 0 &&
        next.kind == MESSAGE_IMPORTS)
        facts.importing = ~(library_set)0;
    message_send(launch.socket,
                 &(struct message){MESSAGE_READY, .ready = {own_host_bytes(), facts}}, -1);
}

bool template_branch(int parent_id, int id)
{
    struct message message = {MESSAGE_BRANCH, .branch = {parent_id, id}};
    int server = batch_connect();
    /* Until the answer has come, the server would not know whom the parent's messages are for. */
    bool is_known = server >= 0 && dup3(server, launch.socket, O_CLOEXEC) >= 0 &&
                    message_send(launch.socket, &message, -1) &&
                    message_await(launch.socket, -1, &message, NULL);
    close(server);
    return is_known;
}

void template_pass_imports(int addressee, int file)
{
    message_send(launch.socket,
                 &(struct message){MESSAGE_IMPORTS, .imports.addressee_id = addressee}, file);
}

bool template_serve(struct template_news *news, int other)
{
    enum { REAP_MS = 500 };
    static struct message message;
    if (!launch.is_python && !launch.needs_folder)
        (void)!chdir("/");
    for (;;) {
        struct pollfd watched[] = {{launch.socket, POLLIN, 0}, {other, POLLIN, 0}};
        poll(watched, COUNT_OF(watched), REAP_MS);
        while (waitpid(-1, NULL, WNOHANG) > 0)
            continue;
        int descriptor = -1;
        if (watched[0].revents && !message_receive(launch.socket, &message, &descriptor))
            standby_quit(CAUSE_NONE, NULL);
        if (news && (descriptor < 0 ? other >= 0 : message.kind == MESSAGE_IMPORTS)) {
            *news = (struct template_news){descriptor, message.imports.addressee_id};
            return false;
        }
        if (descriptor >= 0 && libc_fork() == 0) {
            close(launch.socket);
            if (other >= 0)
                close(other);
            launch.start = message.start;
            waiter_start(launch.socket = fcntl(descriptor, F_DUPFD_CLOEXEC, LOW_DESCRIPTORS));
            return true;
        }
        if (descriptor >= 0)
            close(descriptor);
    }
}
