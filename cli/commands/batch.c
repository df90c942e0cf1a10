/* gpufast batch */
#include "cli/batch/service.h"
#include "cli/commands/commands.h"
#include "cli/probe/preload.h"
#include "cli/util/children.h"
#include "cli/util/options.h"
#include "cli/util/text.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct choice CHOICES[] = {
    {'q', "quiet", NULL, "leave out the last line, of processes served and time saved"},
    {'S', "standby", "N", "at --level max, the most standbys on each card (default 6)"},
    {0},
};

const struct usage BATCH_USAGE = {
    .synopsis = "batch [options] -- COMMAND...",
    .description =
        "Runs a command that starts many CUDA programs, such as xargs, make, ctest, pytest or a\n"
        "job script, at --level fast unless told otherwise. It holds a keeper meanwhile.",
    .choices = {CHOICES},
    .takes_settings = true,
};

static pid_t start(char **command, char **environment, const sigset_t *mask, sighandler_t on_child)
{
    pid_t child = fork();
    if (child != 0)
        return child;
    signal(SIGCHLD, on_child);
    sigprocmask(SIG_SETMASK, mask, NULL);
    execvpe(command[0], command, environment);
    quit(errno == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN, "%s: %s", command[0],
         strerror(errno));
}

/* The command shares this process group, so it has had what the terminal sends. Only a hang-up goes
 * to a session's leader alone. */
static void pass_on(pid_t child, const siginfo_t *info)
{
    if (info->si_code != SI_KERNEL || info->si_signo == SIGALRM ||
        (info->si_signo == SIGHUP && getsid(0) == getpid()))
        kill(child, info->si_signo);
    if (info->si_signo == SIGTSTP) { /* the shell waits for this process to stop */
        sigset_t stop;
        sigemptyset(&stop);
        sigaddset(&stop, SIGTSTP);
        raise(SIGTSTP);
        sigprocmask(SIG_UNBLOCK, &stop, NULL);
        sigprocmask(SIG_BLOCK, &stop, NULL);
    }
}

/* Reaps orphans too, which as a container's PID 1 is nobody else's job. */
static int await(pid_t child, const sigset_t *signals)
{
    for (;;) {
        int status = 0;
        for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;)
            if (ended == child)
                return status;
        siginfo_t info;
        if (sigwaitinfo(signals, &info) > 0 && info.si_signo != SIGCHLD)
            pass_on(child, &info);
    }
}

static void print_totals(struct service_totals totals)
{
    fprintf(stderr, "gpufast: %ld GPU process%s served%s", totals.processes,
            totals.processes == 1 ? "" : "es",
            totals.standbys ? text_of(", %ld of them in standbys", totals.standbys) : "");
    fputs(totals.processes ? text_of("; an estimated %s of their time saved\n",
                                     duration_text(totals.seconds_saved))
                           : "\n",
          stderr);
}

int command_batch(int argc, char **argv)
{
    bool quiet = false;
    struct pool_limits limits = DEFAULT_LIMITS;
    for (int key = 0; (key = options_next(&BATCH_USAGE, argc, argv)) != -1;) {
        if (key == 'q')
            quiet = true;
        else
            limits.standbys = option_count("standby", optarg, 0, 64);
    }
    char **command = options_command(argc, argv);
    options_apply_files();
    static struct settings settings;
    settings_read(&settings, environ);
    if (!setting_is_given(&settings, "GPUFAST_LEVEL"))
        setenv("GPUFAST_LEVEL", "fast", 1);
    settings_read(&settings, environ);
    putenv(launcher_mark(getpid()));
    environment_for(false,
                    NULL); /* ends the command if the library is missing, before anything starts */

    sigset_t signals;
    sigset_t before;
    sigfillset(&signals);
    sigdelset(&signals, SIGTTIN);
    sigdelset(&signals, SIGTTOU);
    sigprocmask(SIG_BLOCK, &signals, &before);
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    struct service service = service_start(&settings, limits);
    pid_t child =
        start(command, environment_for(false, service.assignments.items), &before, on_child);
    int error = errno;
    int status = child > 0 ? await(child, &signals) : 0;
    struct service_totals totals = service_end(&service);
    if (child < 0)
        quit(STATUS_CANNOT_RUN, "%s: %s", command[0], strerror(error));
    if (!quiet)
        print_totals(totals);
    end_like(status);
}
