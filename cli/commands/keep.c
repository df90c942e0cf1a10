/* gpufast keep */
#include "cli/commands/commands.h"
#include "cli/probe/processes.h"
#include "cli/util/options.h"
#include "common/system/host.h"
#include "common/system/keeper_state.h"
#include "helper/keeper.h"

#include <errno.h>
#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MS = 60000, STATUS_NOT_RUNNING = 3 };

static const struct choice CHOICES[] = {
    {'d', "detach", NULL, "go to the background once the driver is up"},
    {'I', "idle", "SECONDS", "end when no program with the shim has run for so long"},
    {'S', "status", NULL, "say whether one runs; the status is 3 if none does"},
    {'K', "stop", NULL, "end it"},
    {0},
};

static const struct usage USAGE = {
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

static int show_status(void)
{
    int pid = holder(KEEPER_RUNS);
    if (pid)
        printf("a keeper is %s (pid %d)\n", holder(KEEPER_READY) ? "running" : "starting", pid);
    else
        puts("no keeper is running for this user, job and set of cards");
    return pid ? 0 : STATUS_NOT_RUNNING;
}

/* A job script's last program has just left one, and Slurm would wait a second for it. */
static void await_helper(const struct process *process, void *deadline)
{
    while (strcmp(process->name, "gpufast-helper") == 0 && kill(process->pid, 0) == 0 &&
           now_ns() < *(const int64_t *)deadline)
        usleep(1000);
}

static int stop(void)
{
    int pid = holder(KEEPER_RUNS);
    if (!pid) {
        show_status();
        return 0;
    }
    if (pid < 0 || kill(pid, SIGTERM) != 0)
        quit(STATUS_FAULT, "cannot stop the keeper: %s",
             pid < 0 ? "it runs in another container" : strerror(errno));
    for (int ms = 0; process_is_alive(pid); ms++)
        if (usleep(1000) == 0 && ms > PATIENCE_MS)
            quit(STATUS_FAULT, "the keeper (pid %d) does not end", pid);
    for_each_process(await_helper, &(int64_t){now_ns() + 2000000000});
    return 0;
}

/* Returns when a keeper is ready, this one or one that was quicker. */
static int detach(int64_t idle_ms)
{
    int task = host_slurm_task();
    pid_t child = fork();
    if (child < 0)
        quit(STATUS_FAULT, "cannot start the keeper: %s", strerror(errno));
    if (child == 0) {
        setsid();
        exit(keeper_run(idle_ms, task));
    }
    bool child_lives = true;
    for (int ms = 0; ms < PATIENCE_MS; ms++, usleep(1000)) {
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
    int64_t idle_ms = 0;
    for (int key = 0; (key = options_next(&USAGE, argc, argv)) != -1;) {
        if (key == 'I')
            idle_ms = (int64_t)(option_seconds("idle", optarg) * 1000);
        else if (action && action != key)
            quit(STATUS_USAGE, "--detach, --status and --stop exclude each other");
        else
            action = key;
    }
    if (optind < argc)
        quit(STATUS_USAGE, "keep takes no command; see gpufast keep --help");
    return action == 'S'   ? show_status()
           : action == 'K' ? stop()
           : action == 'd' ? detach(idle_ms)
                           : keeper_run(idle_ms, host_slurm_task());
}
