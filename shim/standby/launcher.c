#include "shim/standby/launcher.h"

#include "common/batch/batch.h"
#include "common/batch/protocol.h"
#include "common/system/processes.h"
#include "shim/core/state/config.h"
#include "shim/core/state/signals.h"
#include "shim/learn/learning.h"
#include "shim/standby/identity.h"
#include "shim/track/record.h"

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool could_be_served;
static struct message message;
static int descriptors[MAX_DESCRIPTORS];

static const char *describe_self(void)
{
    DIR *listing = opendir("/proc/self/fd");
    bool fits = listing != NULL;
    for (const struct dirent *entry = NULL; fits && (entry = readdir(listing));) {
        int number = (int)strtol(entry->d_name, NULL, 10);
        if (*entry->d_name == '.' || number == dirfd(listing))
            continue;
        fits = number < LOW_DESCRIPTORS && message.count < MAX_DESCRIPTORS;
        if (fits) {
            descriptors[message.count] = number;
            message.numbers[message.count++] = (unsigned char)number;
        }
    }
    if (listing)
        closedir(listing);
    message.umask = umask(0);
    umask(message.umask);
    message.blocked = signals_blocked();
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            message.ignored |= (uint64_t)1 << (number - 1);
    }
    if ((size_t)snprintf(message.text, sizeof message.text, "%s",
                         (const char *)getauxval(AT_EXECFN)) >= sizeof message.text)
        return "its path has over 511 bytes";
    if (waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0)
        return "it has inherited child processes";
    return fits ? NULL : "it has over 128 descriptors open, or one past 255";
}

/* Takes the signal's default action, whatever this process inherited. */
static void suffer(int number)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    signal(number, SIG_DFL);
    kill(getpid(), number);
    sigprocmask(SIG_UNBLOCK, &one, NULL);
    sigprocmask(SIG_BLOCK, &one, NULL);
}

static void follow(int run, int status)
{
    if (WIFEXITED(status))
        _exit(WEXITSTATUS(status));
    if (WIFSIGNALED(status)) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0}); /* the run has written the core file */
        suffer(WTERMSIG(status));
        _exit(128 + WTERMSIG(status));
    }
    if (process_is_stopped(run)) /* not continued since */
        suffer(WSTOPSIG(status));
}

/* The run is in this process group, so it has had what the terminal sends, and what it sent itself.
 */
static bool has_had(const struct signalfd_siginfo *info, int run, int server)
{
    unsigned number = info->ssi_signo;
    bool of_terminal = number == SIGINT || number == SIGQUIT || number == SIGHUP ||
                       number == SIGWINCH || number == SIGCONT || number == SIGTSTP ||
                       number == SIGTTIN || number == SIGTTOU;
    return info->ssi_code == SI_KERNEL ? of_terminal
                                       : (int)info->ssi_pid == run || (int)info->ssi_pid == server;
}

static _Noreturn void stand_in(int server, int run, int descriptor_count)
{
    signals_block();
    for (int i = 0; i < descriptor_count;
         i++) /* a reader must see the end when the run closes a pipe */
        close(descriptors[i]);
    sigset_t all;
    sigfillset(&all);
    struct pollfd watched[] = {{server, POLLIN, 0}, {signalfd(-1, &all, SFD_NONBLOCK), POLLIN, 0}};
    struct process standby = {0};
    process_read(run, &standby);
    for (;;) {
        poll(watched, COUNT_OF(watched), -1);
        for (struct signalfd_siginfo info; read(watched[1].fd, &info, sizeof info) > 0;)
            if (!has_had(&info, run, standby.parent))
                message_say(server, MESSAGE_SIGNAL, (int)info.ssi_signo, NULL);
        /* If the server is gone, the kernel has killed the run with it. */
        if (watched[0].revents)
            follow(run, message_receive(server, &message, NULL) ? message.number : SIGKILL);
    }
}

static const char *ask(void)
{
    const char *why_not = learning_plan()->why_no_standby;
    if (why_not || (why_not = describe_self()))
        return why_not;
    int count = message.count;
    message.kind = MESSAGE_ASK;
    message.number = learning_plan()->awaits_standby;
    message.identity = identity_of_self(learning_plan());
    message.asked_at = now_ns();
    int server = batch_connect();
    bool answered = server >= 0 && message_send(server, &message, descriptors) &&
                    message_receive(server, &message, NULL);
    if (answered && message.kind == MESSAGE_TAKEN)
        stand_in(server, message.number, count);
    close(server);
    return answered ? message.text : "the batch's server does not answer";
}

void launcher_try_standby(void)
{
    char path[BATCH_PATH_SIZE];
    if (!batch_path(BATCH_SOCKET, path) || access(path, F_OK) != 0 || !settings()->enabled ||
        settings()->level < LEVEL_MAX)
        return;
    const char *why_not = setting_is_given(settings(), "GPUFAST_EARLY") && !settings()->early
                              ? "GPUFAST_EARLY=off"
                              : identity_note_start();
    could_be_served = !why_not;
    record_outcome(MECHANISM_STANDBY, false, why_not ? why_not : ask());
}

void launcher_recommend(void)
{
    struct start_plan plan = could_be_served ? learning_next_plan() : (struct start_plan){0};
    if (could_be_served && !plan.why_no_standby)
        batch_request(MESSAGE_WANT, identity_of_self(&plan));
}
