#include "process.h"

#include "cards.h"
#include "driver.h"
#include "early.h"
#include "exit.h"
#include "gate.h"
#include "job.h"
#include "keeping.h"
#include "loader.h"
#include "log.h"
#include "record.h"
#include "redirect.h"
#include "report.h"
#include "summary.h"
#include "usage.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static _Atomic bool noticed;
static _Atomic bool watching_forks;
static _Atomic pid_t owner;

bool process_uses_driver(void)
{
    return owner != 0;
}

/* The driver must not be copied in mid-Retain, with locks that the child could never take. */
static void before_fork(void)
{
    usage_note_fork();
    early_before_fork();
    cards_wait_all("fork");
    cards_lock();
    record_lock();
}

static void after_fork_in_parent(void)
{
    record_unlock();
    cards_unlock();
}

static void after_fork_in_child(void)
{
    owner = 0;
    /* A child of a process that has not started the driver may yet be a GPU program itself. */
    if (noticed)
        cards_forget_threads();
    early_after_fork_in_child();
    after_fork_in_parent();
}

static void register_fork_handlers(void)
{
    watching_forks = pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) == 0;
}

void process_watch_forks(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_fork_handlers);
}

static void at_exit(void)
{
    /* The pid also tells a child that was made past the fork handlers. */
    if (owner != getpid())
        return;
    int saved_errno = errno;
    int64_t began = now_ns();
    cards_finish();
    record_driver_start(began, 0); /* after an early start, there may have been no call */
    exit_end_contexts(keeping_end());
    record_outcome(MECHANISM_DEFER, false,
                   settings()->defer == DEFER_OFF
                       ? "GPUFAST_DEFER=off"
                       : "no cudaSetDevice that would make a context was seen");
    struct record record = record_copy();
    summary_print(&record);
    report_write(&record, began);
    errno = saved_errno;
}

static card_set card_of_rank(int card_count)
{
    if (job_local_rank() >= 0 || card_count == 1)
        return card_bit(card_count == 1 ? 0 : job_local_rank() % card_count);
    record_outcome(MECHANISM_CARDS, false, "no launcher gave a local rank");
    return 0;
}

static void start_named_cards(int card_count)
{
    card_set named = settings()->card_list;
    /* Without a word from the user, no rank but the first may put a context on the first card. */
    if (settings()->cards == CARDS_USED && early_was_begun())
        named = job_local_rank() <= 0 || card_count == 1 ? card_bit(0) : 0;
    else if (settings()->cards == CARDS_RANK && card_count > 0)
        named = card_of_rank(card_count);
    /* The second rank is there whenever there are several, and speaks for all. */
    if (settings()->cards == CARDS_ALL && card_count > 1 && job_local_rank() == 1)
        log_warning("GPUFAST_CARDS=all gives each of this node's ranks a context on every card; "
                    "GPUFAST_CARDS=rank gives each its own");
    log_absent_cards("GPUFAST_CARDS", named, card_count);
    for (int card = 0; card < card_count && card < MAX_CARDS; card++) {
        if (settings()->cards == CARDS_ALL || (named & card_bit(card))) {
            const char *obstacle = cards_obstacle(card);
            bool started = !obstacle && cards_start(card, NULL);
            record_outcome(MECHANISM_CARDS, started,
                           started ? "contexts were started with the driver" : obstacle);
        }
    }
}

void process_adopt_driver(bool start_cards)
{
    int count = 0;
    if (atomic_exchange(&noticed, true))
        return;
    log_bad_settings();
    const char *unseen = loader_obstacle();
    if (unseen)
        gate_note_bypass(unseen);
    process_watch_forks();
    /* Registered after the driver's own exit handlers, so this one runs before them. */
    if (!watching_forks || atexit(at_exit) != 0)
        return;
    owner = getpid();
    keeping_begin();
    if (!start_cards || driver.cuDeviceGetCount(&count) != CUDA_SUCCESS)
        return;
    log_absent_cards("GPUFAST_SYNC", settings()->sync_named, count);
    start_named_cards(count);
}

bool process_notice_driver(void)
{
    int count = 0;
    if (noticed || !settings()->enabled)
        return true;
    if (!driver_open(RTLD_NOLOAD) || driver.cuDeviceGetCount(&count) != CUDA_SUCCESS)
        return false;
    record_driver_start(now_ns(), 0);
    process_adopt_driver(true);
    return true;
}

/* Libraries' constructors come first, so no hook may count on this having run. */
__attribute__((constructor)) static void at_load(void)
{
    int saved_errno = errno;
    record_load();
    struct program program = program_in_memory();
    redirect_static_runtime(&program);
    if (getenv("GPUFAST_REPORT"))
        process_watch_forks(); /* the report tells of forks before the first CUDA call */
    early_start(&program);
    errno = saved_errno;
}
