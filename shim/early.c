#include "early.h"

#include "cards.h"
#include "driver.h"
#include "gate.h"
#include "host.h"
#include "loader.h"
#include "log.h"
#include "process.h"
#include "record.h"
#include "target.h"
#include "threads.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum start_state { NOT_BEGUN, QUEUED, STARTING, DONE };
enum verdict { ADMITTED, UNDECIDED, REFUSED, FORKED };

static const char CARD_VARIABLES[][24] = {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t done = PTHREAD_COND_INITIALIZER;
static _Atomic enum start_state state;
static _Atomic enum verdict verdict;
static _Atomic bool cancelled;
static _Atomic bool joinable;
static pthread_t thread;
static pid_t owner;
static char *values_at_start[COUNT_OF(CARD_VARIABLES)];
static THREAD_LOCAL bool starting_driver;

bool early_was_begun(void)
{
    return state != NOT_BEGUN;
}

bool early_is_pending(void)
{
    return (state == QUEUED || state == STARTING) && !starting_driver;
}

static bool claim(void)
{
    enum start_state expected = QUEUED;
    return atomic_compare_exchange_strong(&state, &expected, STARTING);
}

static void start_driver(void)
{
    starting_driver = true;
    bool started = !cancelled && driver_open(0) && driver.cuInit(0) == CUDA_SUCCESS;
    record_outcome(MECHANISM_EARLY, started,
                   started ? "the driver started before main" : "the driver did not start");
    if (started)
        process_adopt_driver(!cancelled);
    starting_driver = false;
    pthread_mutex_lock(&lock);
    state = DONE;
    pthread_cond_broadcast(&done);
    pthread_mutex_unlock(&lock);
}

/* As in cards.c: while a constructor holds the loader's lock, the job stays to be taken. */
static void *early_thread(void *unused)
{
    Dl_info info;
    dladdr(&lock, &info);
    if (claim()) {
        joinable = true;
        start_driver();
    } else {
        pthread_detach(pthread_self());
    }
    return unused;
}

static void wait_until(time_t deadline)
{
    if (!early_is_pending())
        return;
    int saved_errno = errno;
    int cancel_state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (!deadline && claim())
        start_driver();
    pthread_mutex_lock(&lock);
    while (state != DONE && (!deadline || time(NULL) < deadline))
        pthread_cond_timedwait(&done, &lock, &(struct timespec){.tv_sec = time(NULL) + 1});
    pthread_mutex_unlock(&lock);
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
}

void early_wait(void)
{
    wait_until(0);
}

/* cuInit registers a fork handler, which glibc 2.28 to 2.35 hold up during a fork: so a limit. */
void early_before_fork(void)
{
    wait_until(time(NULL) + 3);
}

void early_after_fork_in_child(void)
{
    if (verdict == UNDECIDED)
        verdict = FORKED;
    if (state != NOT_BEGUN)
        state = DONE;
}

/* Must come before the driver's own exit handlers, which cuInit may be registering right now. */
static void finish(void)
{
    if (owner != getpid())
        return;
    cancelled = true;
    early_wait();
    if (atomic_exchange(&joinable, false) && !starting_driver)
        pthread_join(thread, NULL);
    cards_finish();
}

/* exit() runs the calling thread's destructors before any atexit handler (glibc 2.18 and later). */
static void finish_first_at_exit(void)
{
    int (*at_thread_exit)(any_function, void *, void *) =
        (int (*)(any_function, void *, void *))symbol_in(RTLD_DEFAULT, "__cxa_thread_atexit_impl");
    if (at_thread_exit)
        at_thread_exit(finish, NULL, &lock);
    atexit(finish);
}

void early_start(const struct program *program)
{
    if (!getenv("GPUFAST_EARLY") || !settings()->enabled || !settings()->early)
        return;
    const char *obstacle = NULL;
    if (!target_wants_early_start(program))
        obstacle = "the program shows no CUDA code; name it in GPUFAST_ONLY, or use gpufast run";
    else if (host_tool_attached())
        obstacle = "a debugger, profiler or sanitizer is attached";
    else
        obstacle = loader_obstacle();
    if (!obstacle && process_uses_driver())
        obstacle = "a library's constructor has started the driver already";
    if (obstacle) {
        record_outcome(MECHANISM_EARLY, false, obstacle);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(CARD_VARIABLES); i++) {
        const char *value = getenv(CARD_VARIABLES[i]);
        values_at_start[i] = value ? strdup(value) : NULL;
    }
    owner = getpid();
    verdict = UNDECIDED;
    gate_holds++;
    state = QUEUED;
    process_watch_forks();
    finish_first_at_exit();
    /* Without a thread, the program's first call takes the job. */
    thread_start(&thread, early_thread, NULL);
}

static const char *changed_variable(void)
{
    for (size_t i = 0; i < COUNT_OF(CARD_VARIABLES); i++) {
        const char *now = getenv(CARD_VARIABLES[i]);
        const char *before = values_at_start[i];
        if (now && before ? strcmp(now, before) != 0 : now != before)
            return CARD_VARIABLES[i];
    }
    return NULL;
}

static bool decide(enum verdict from, enum verdict to)
{
    return atomic_compare_exchange_strong(&verdict, &from, to);
}

bool early_admits(bool is_start)
{
    if (verdict == ADMITTED || starting_driver)
        return true;
    int64_t began = now_ns();
    early_wait();
    const char *changed = changed_variable();
    if (decide(FORKED, REFUSED))
        log_warning("CUDA cannot work in this forked child, because GPUFAST_EARLY=on started the "
                    "driver in its parent. Set GPUFAST_EARLY=off for this program.");
    else if (changed && decide(UNDECIDED, REFUSED))
        log_warning("the program changed %s after GPUFAST_EARLY=on had started the driver, so CUDA "
                    "fails, or it would run on the wrong card. Set %s before the program starts, "
                    "or set GPUFAST_EARLY=off.",
                    changed, changed);
    else if (is_start && decide(UNDECIDED, ADMITTED)) {
        gate_holds--;
        record_driver_start(began, now_ns() - began);
    }
    return verdict == ADMITTED || verdict == UNDECIDED;
}
