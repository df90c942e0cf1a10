/* gpufast keep */
#include "cli/commands/commands.h"
#include "cli/util/options.h"
#include "cli/util/text.h"
#include "common/system/keeper_state.h"
#include "common/system/processes.h"
#include "common/system/scheduler.h"
#include "common/system/teardown.h"
#include "helper/keeper.h"

#include <getopt.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TIMEOUT_MS = 60000, STATUS_NOT_RUNNING = 3 };

static const struct choice CHOICES[] = {
    {'d', "detach", NULL, "go to the background once the driver is up"},
    {'I', "idle", "SECONDS", "end when no program with the shim has run for so long"},
    {'S', "status", NULL, "say whether one runs; the status is 3 if none does"},
    {'K', "stop", NULL, "end it"},
    {'A', "all", NULL, "with those two: your keepers of every job and set of cards"},
    {0},
};

const struct usage KEEP_USAGE = {
    .synopsis = "keep [options]",
    .description =
        "Holds the driver started, with no context, which saves each CUDA program most of\n"
        "its driver start. There is one for each user, job and CUDA_VISIBLE_DEVICES.",
    .choices = {CHOICES},
};

static int holder(enum keeper_lock lock)
{
    int file = keeper_state_open(false);
    int pid = keeper_state_holder(file, lock);
    close(file);
    return pid;
}

struct keeper {
    int pid;
    bool ready;
};

static bool read_keeper(int file, struct keeper *keeper)
{
    *keeper = (struct keeper){keeper_state_holder(file, KEEPER_RUNS),
                              keeper_state_holder(file, KEEPER_READY)};
    close(file);
    return keeper->pid;
}

/* Calls `act` for this job's keeper, or for all of the user's on this host. Gives their number. */
static int each_keeper(bool all, void (*act)(struct keeper keeper, bool all))
{
    char folder[64];
    glob_t files = {0};
    keeper_folder(folder, sizeof folder);
    if (all)
        glob(text_of("%s/keeper-*", folder), 0, NULL, &files);
    int count = 0;
    for (size_t i = 0; i < (all ? files.gl_pathc : 1); i++) {
        struct keeper keeper;
        if (read_keeper(all ? keeper_state_open_path(files.gl_pathv[i]) : keeper_state_open(false),
                        &keeper)) {
            act(keeper, all);
            count++;
        }
    }
    globfree(&files);
    if (!count)
        puts(all ? "no keeper is running for this user"
                 : "no keeper is running for this user, job and set of cards");
    return count;
}

static void show(struct keeper keeper, bool all)
{
    printf("a keeper is %s (pid %d)", keeper.ready ? "running" : "starting", keeper.pid);
    struct list names = list_of((char *const *)JOB_VARIABLES, NULL);
    list_add(&names, "CUDA_VISIBLE_DEVICES");
    for (size_t i = 0; all && i < names.count; i++) {
        char entry[1024];
        if (process_variable(keeper.pid, names.items[i], entry, sizeof entry))
            printf(" %s", shell_assignments(WORDS(entry)));
    }
    putchar('\n');
}

static void stop(struct keeper keeper, bool all)
{
    if (keeper.pid < 0 && all) {
        warning("a keeper runs in another container, and was not stopped");
        return;
    }
    if (keeper.pid < 0 || (kill(keeper.pid, SIGTERM) != 0 && errno != ESRCH))
        quit(STATUS_FAULT, "cannot stop the keeper: %s",
             keeper.pid < 0 ? "it runs in another container" : strerror(errno));
    for (int ms = 0; process_is_alive(keeper.pid); ms++)
        if (usleep(1000) == 0 && ms > TIMEOUT_MS)
            quit(STATUS_FAULT, "the keeper (pid %d) does not end", keeper.pid);
    /* A job script's last program has just left a helper, and Slurm would wait a second for it. */
    for (int64_t began = now_ns();
         slurm_would_wait(false) && teardown_is_under_way(began) && now_ns() < began + 2000000000;)
        usleep(1000);
}

/* Returns when a keeper is ready, this one or one that was quicker. */
static int detach(int64_t idle_ms)
{
    int task = job_leader();
    pid_t child = fork();
    if (child < 0)
        quit(STATUS_FAULT, "cannot start the keeper: %s", strerror(errno));
    if (child == 0) {
        setsid();
        exit(keeper_run((struct keeping){.idle_ms = idle_ms, .leader = task}));
    }
    bool child_lives = true;
    for (int ms = 0; ms < TIMEOUT_MS; ms++, usleep(1000)) {
        int status = 0;
        child_lives = child_lives && waitpid(child, &status, WNOHANG) == 0;
        int ready = holder(KEEPER_READY);
        if (ready && (ready == child || !child_lives))
            return 0;
        if (!child_lives && (status != 0 || !holder(KEEPER_RUNS)))
            return STATUS_FAULT;
    }
    quit(STATUS_FAULT, "the driver has not started after a minute");
}

int command_keep(int argc, char **argv)
{
    int action = 0;
    bool all = false;
    int64_t idle_ms = 0;
    for (int key = 0; (key = options_next(&KEEP_USAGE, argc, argv)) != -1;) {
        if (key == 'I')
            idle_ms = (int64_t)(option_seconds("idle", optarg) * 1000);
        else if (key == 'A')
            all = true;
        else if (action && action != key)
            quit(STATUS_USAGE, "--detach, --status and --stop exclude each other");
        else
            action = key;
    }
    if (optind < argc)
        quit(STATUS_USAGE, "keep takes no command; see gpufast keep --help");
    if (all && action != 'S' && action != 'K')
        quit(STATUS_USAGE, "--all goes with --status or --stop");
    if (action == 'S' || action == 'K')
        return each_keeper(all, action == 'S' ? show : stop) || action == 'K' ? 0
                                                                              : STATUS_NOT_RUNNING;
    return action == 'd' ? detach(idle_ms)
                         : keeper_run((struct keeping){.idle_ms = idle_ms, .leader = job_leader()});
}
