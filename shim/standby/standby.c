#include "shim/standby/standby.h"

#include "common/batch/protocol.h"
#include "shim/core/cards.h"
#include "shim/core/driver.h"
#include "shim/core/loaded/symbols.h"
#include "shim/core/state/config.h"
#include "shim/learn/learning.h"
#include "shim/standby/identity.h"
#include "shim/standby/takeover.h"
#include "shim/track/record.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

static int server = STDIN_FILENO;

bool standby_is_this_process(void)
{
    return secure_getenv(STANDBY_VARIABLE) != NULL;
}

static void require(const char *why_not)
{
    if (!why_not)
        return;
    message_say(server, MESSAGE_UNFIT, 0, why_not);
    _exit(1);
}

void standby_prepare(void)
{
    prctl(PR_SET_NAME, "gpufast-standby");
    require(identity_note_start());
    const char *wanted = getenv(STANDBY_VARIABLE);
    if (!settings()->enabled || !wanted ||
        identity_of_self(learning_plan()) != strtoull(wanted, NULL, 16))
        require("the launch's session, credentials, namespaces or files differ from a standby's");
    require(symbols_why_dlsym_is_unseen());
    int high =
        takeover_reserve_descriptors() ? fcntl(server, F_DUPFD_CLOEXEC, LOW_DESCRIPTORS) : -1;
    require(high < 0 ? "ulimit -n is too low for a standby" : NULL);
    server = high;
    if (driver_is_bound()) /* the program is linked with it, and its constructors have yet to run */
        object_open(DRIVER_SONAME, RTLD_LAZY);
}

/* Gives the size of the smallest card in MiB. A standby leaves once one is three quarters full. */
static int check_cards(void)
{
    size_t smallest = SIZE_MAX;
    for (int card = 0; card < MAX_CARDS; card++) {
        CUcontext context = NULL;
        size_t free_bytes = 0;
        size_t total_bytes = 0;
        if (!cards_is_guess(card))
            continue;
        if (driver.cuDevicePrimaryCtxRetain(&context, card) != CUDA_SUCCESS ||
            driver.cuCtxSetCurrent(context) != CUDA_SUCCESS ||
            driver.cuMemGetInfo(&free_bytes, &total_bytes) != CUDA_SUCCESS ||
            free_bytes < total_bytes / 4)
            require("the card is short of memory");
        driver.cuCtxSetCurrent(NULL);
        driver.cuDevicePrimaryCtxRelease(card);
        smallest = total_bytes < smallest ? total_bytes : smallest;
    }
    if (smallest == SIZE_MAX)
        require(outcome_of(MECHANISM_CARDS).reason ? outcome_of(MECHANISM_CARDS).reason
                                                   : "a standby could not make a context");
    return (int)(smallest >> 20);
}

int64_t standby_await_job(void)
{
    enum { LOOK_AGAIN_MS = 500 };
    static struct message job; /* AT_EXECFN will point into it */
    static struct message answer;
    static int descriptors[MAX_DESCRIPTORS];
    if (!driver_started_here() || driver_under_mps())
        require("the driver does not start, or runs under MPS");
    (void)!chdir("/");
    message_say(server, MESSAGE_PARKED, check_cards(), NULL);
    while (poll(&(struct pollfd){server, POLLIN, 0}, 1, LOOK_AGAIN_MS) <= 0)
        check_cards();
    if (!message_receive(server, &job, descriptors))
        _exit(1);
    require(takeover(&job, descriptors));
    if (!message_say(server, MESSAGE_READY, 0, NULL) || !message_receive(server, &answer, NULL))
        _exit(1);
    close(server);
    record_outcome(MECHANISM_STANDBY, true, "it ran in a process that had its context already");
    takeover_signals(&job);
    return job.asked_at;
}
