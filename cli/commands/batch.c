/* gpufast batch and gpufast shell */
#include "cli/batch/service.h"
#include "cli/commands/commands.h"
#include "cli/probe/preload.h"
#include "cli/util/children.h"
#include "cli/util/options.h"
#include "cli/util/text.h"

#include <getopt.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct choice CHOICES[] = {
    {'q', "quiet", NULL,
     "leave out the last line, which counts the GPU processes and the time saved"},
    {'S', "standby", "N", "at --level max, the most standbys on each card (default 6)"},
    {'I', "idle", "TIME", "at --level max, how long standbys wait (default 30s; in a shell 5m)"},
    {0},
};

const struct usage SHELL_USAGE = {
    .synopsis = "shell [options] [-- ARGUMENTS...]",
    .description =
        "Starts your own shell, with these arguments, in a batch at --level max. A program\n"
        "that you run again and again there gets standbys; see gpufast status.",
    .choices = {CHOICES},
    .takes_settings = true,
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
        sigset_t stop = signal_set_of(SIGTSTP);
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

static void print_totals(const struct program_tally *totals, bool advises)
{
    fprintf(stderr, "gpufast: %ld GPU process%s ran%s", totals->runs, totals->runs == 1 ? "" : "es",
            totals->served ? text_of(", %ld of them served by standbys", totals->served) : "");
    if (totals->runs)
        fprintf(stderr, "; an estimated %s of their time saved",
                duration_text(totals->seconds_saved));
    const struct miss *miss = commonest_miss(totals);
    if (miss && 2 * totals->served < totals->runs)
        fprintf(stderr, "; most were not served, %ld because %s", miss->count,
                terminal_text(miss_text(miss)));
    if (advises && totals->seconds_in_queues >= 0.1)
        fprintf(stderr, "; --level max would save about %s more by fewer queues alone",
                duration_text(totals->seconds_in_queues));
    fputc('\n', stderr);
}

/* Gives whether the last line is to be left out. */
static bool read_options(const struct usage *usage, int argc, char **argv,
                         struct pool_limits *limits)
{
    bool quiet = false;
    for (int key = 0; (key = options_next(usage, argc, argv)) != -1;) {
        int64_t idle_ms = 0;
        if (key == 'q') {
            quiet = true;
        } else if (key == 'S') {
            limits->standbys = option_count("standby", optarg, 0, 64);
        } else if (duration_parse(optarg, &idle_ms) && idle_ms) {
            /* The card's memory goes back first, since others may need that. */
            limits->standby_idle_ns = idle_ms * 1000000;
            limits->template_idle_ns =
                MAX(limits->template_idle_ns, limits->standby_idle_ns / 2 * 3);
        } else {
            quit(STATUS_USAGE, "--idle takes " DURATION_FORMS ", above 0, not '%s'", optarg);
        }
    }
    return quiet;
}

static void set_unless_given(const char *name, const char *value)
{
    if (!setting_is_given(settings_in(environ), name))
        setenv(name, value, 1);
}

static _Noreturn void run_batch(char **command, struct pool_limits limits, bool quiet)
{
    putenv(launcher_mark(getpid()));
    environment_for(false, NULL); /* a missing library ends the command before anything starts */

    sigset_t signals;
    sigset_t before;
    sigfillset(&signals);
    sigdelset(&signals, SIGTTIN);
    sigdelset(&signals, SIGTTOU);
    sigprocmask(SIG_BLOCK, &signals, &before);
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    struct service service = service_start(settings_in(environ), limits);
    pid_t child =
        start(command, environment_for(false, service.assignments.items), &before, on_child);
    int error = errno;
    int status = child > 0 ? await(child, &signals) : 0;
    struct program_tally totals = service_end(&service);
    if (child < 0)
        quit(STATUS_CANNOT_RUN, "%s: %s", command[0], strerror(error));
    if (!quiet)
        print_totals(&totals, settings_in(environ)->level == LEVEL_FAST);
    end_like(status);
}

int command_batch(int argc, char **argv)
{
    struct pool_limits limits = DEFAULT_LIMITS;
    bool quiet = read_options(&BATCH_USAGE, argc, argv, &limits);
    char **command = options_command(argc, argv);
    options_apply_files();
    set_unless_given("GPUFAST_LEVEL", "fast");
    if (settings_in(environ)->level == LEVEL_MAX)
        set_unless_given("GPUFAST_QUEUES", "learned");
    run_batch(command, limits, quiet);
}

int command_shell(int argc, char **argv)
{
    struct pool_limits limits = DEFAULT_LIMITS;
    limits.standby_idle_ns = 300 * SECONDS;
    limits.template_idle_ns = SECONDS * 2 * 3600;
    /* A module may have set the level for single programs, and only an option is meant for this. */
    unsetenv("GPUFAST_LEVEL");
    bool quiet = read_options(&SHELL_USAGE, argc, argv, &limits);
    char *shell = getenv("SHELL");
    const struct passwd *user = shell && *shell ? NULL : getpwuid(getuid());
    if (!shell || !*shell)
        shell = user && *user->pw_shell ? user->pw_shell : "/bin/sh";
    options_apply_files();
    set_unless_given("GPUFAST_LEVEL", "max");
    run_batch(list_of(WORDS(shell), argv + optind).items, limits, quiet);
}
