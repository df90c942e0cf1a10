#include "shim/exit/handoff.h"

#include "common/system/teardown.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

struct plan {
    int exit_pipe;
    int announcement;
    bool everything;
};

/* nvidia-uvm is opened twice. The descriptor for the cards refuses this mapping as invalid; the
 * one that holds the address space refuses any. Their numbers need not tell them apart. */
static bool holds_address_space(int descriptor)
{
    long mapping = syscall(SYS_mmap, NULL, 4096, PROT_NONE, MAP_PRIVATE, descriptor, 0);
    if (mapping != -1)
        syscall(SYS_munmap, mapping, 4096);
    return mapping == -1 && errno != EINVAL;
}

static bool helper_keeps(int descriptor, const char *target, const void *data)
{
    const struct plan *plan = data;
    if (descriptor == plan->exit_pipe || descriptor == plan->announcement)
        return true;
    /* The name only picks among the driver's own files. */
    return teardown_is_marked(descriptor) &&
           (plan->everything || !strstr(target, "nvidia-uvm") || !holds_address_space(descriptor));
}

bool handoff(bool everything, struct keeper_plan keeper)
{
    /* The write end stays open here. Its closing wakes the helper. */
    int exit_pipe[2];
    if (pipe2(exit_pipe, O_CLOEXEC) != 0)
        return false;
    char number[16];
    char pid[16];
    snprintf(number, sizeof number, "%d", exit_pipe[0]);
    snprintf(pid, sizeof pid, "%d", (int)getpid());
    struct plan plan = {exit_pipe[0], teardown_announce(), everything};
    bool started = keeper_spawn_helper(
        keeper, number, pid,
        &(struct orphan){.keeps = helper_keeps, .data = &plan, .outlasts_memory = everything});
    close(exit_pipe[0]);
    close(plan.announcement);
    if (!started)
        close(exit_pipe[1]);
    return started;
}
