#include "shim/track/usage.h"

#include "common/policy/level_policy.h"
#include "common/system/teardown.h"
#include "shim/core/driver.h"
#include "shim/core/state/config.h"
#include "shim/core/state/timing.h"

#include <stdatomic.h>
#include <unistd.h>

struct shown shown;

static struct {
    _Atomic int driver_version;
    _Atomic bool names_create;
    int pid; /* these three: as the program started */
    int group;
    int session;
} usage;

void usage_raise(fact *which, uint64_t value)
{
    uint64_t known = *which;
    while (known < value && !atomic_compare_exchange_weak(which, &known, value))
        continue;
    if (known < value)
        driver_announce_use();
}

void usage_note_call(const uintptr_t *arguments)
{
    (void)arguments;
    usage_raise(hooked_call.row->fact, 1);
}

bool usage_is_observed(void)
{
    return *settings()->report || settings()->level > LEVEL_DEFAULT;
}

void usage_note_driver(void)
{
    int version = 0;
    if (!usage_is_observed())
        return;
    driver.cuDriverGetVersion(&version);
    usage.driver_version = version;
    shown.partitioned = driver_is_mig_instance(0) || !teardown_has_device();
    shown.under_mps = driver_under_mps();
    shown.visible_cards = (uint64_t)driver_card_count();
}

void usage_note_start(void)
{
    usage.pid = getpid();
    usage.group = getpgid(0);
    usage.session = getsid(0);
}

void usage_forget_template(void)
{
    shown.closes_descriptors = shown.forks_first = shown.changes_variables = 0;
    shown.writes_variables = shown.adds_lazy_loading = shown.enters_namespaces = 0;
}

/* A child of vfork shares this memory, and may call setsid before its execve. */
void usage_note_own_process(void)
{
    if (usage.pid && usage.pid == getpid())
        usage_raise(&shown.needs_own_process, 1);
}

/* As Go changes them, past the C library. */
static bool has_left_group(void)
{
    return usage.pid == getpid() && (usage.group != getpgid(0) || usage.session != getsid(0));
}

void usage_note_function(const char *name)
{
    if (starts_with(name, "cuCtxCreate"))
        usage.names_create = true;
}

bool usage_may_create_contexts(void)
{
    return usage.names_create;
}

static void note_card(const uintptr_t *arguments)
{
    card_set card = card_bit((int)arguments[1]);
    if (card & ~atomic_fetch_or(&shown.cards, card))
        driver_announce_use();
}

const struct hook USAGE_HOOKS[] = {
    WATCH("cuDevicePrimaryCtxRetain", note_card),
    NOTE("cuCtxCreate", shown.own_contexts),
    SET("cuMemGetInfo", shown.asks_free_memory),
    {0},
};

struct profile usage_now(void)
{
    enum { LAZY_BY_DEFAULT = 12020 };
#define COPY(name) .name = shown.name,
    struct profile run = {PROFILE_FIELDS(COPY)};
    run.several_cards = __builtin_popcountll(run.cards) > 1;
    run.long_runs = timing_since_first_call_ns() > LONG_RUN_SECONDS * 1000000000LL;
    run.works_first = (timing_before_cuda_ns() > WORK_FIRST_MS * 1000000LL) +
                      (timing_before_cuda_ns() > MUCH_WORK_FIRST_MS * 1000000LL);
    run.default_streams =
        timing_saw_first_call() ? run.default_streams + 1 : 0; /* the legacy one */
    run.could_communicate |= run.communicates;
    run.changes_variables |= shown.adds_lazy_loading && usage.driver_version < LAZY_BY_DEFAULT;
    run.needs_own_process |= has_left_group();
    run.unseen_calls = driver_unseen_calls() != CAUSE_NONE;
    return run;
}
