#include "shim/track/usage.h"

#include "common/policy/level_policy.h"
#include "common/system/teardown.h"
#include "shim/core/driver.h"
#include "shim/core/state/config.h"
#include "shim/core/state/timing.h"
#include "shim/track/before_init.h"
#include "shim/track/streams.h"

#include <stdatomic.h>
#include <unistd.h>

static struct {
    _Atomic card_set cards;
    _Atomic int driver_version;
    _Atomic int visible_cards;
    _Atomic bool partitioned;
    _Atomic bool under_mps;
    _Atomic bool names_create;
    _Atomic bool own_contexts;
    _Atomic bool asks_free_memory;
    _Atomic bool needs_own_process;
    int pid; /* these three: as the program started */
    int group;
    int session;
} usage;

bool usage_is_observed(void)
{
    return *settings()->report || settings()->level > LEVEL_DEFAULT;
}

/* The first version of cuDeviceGetUuid names the whole card, and the second a MIG instance. */
static bool is_mig_instance(void)
{
    static const char *const NAMES[] = {"cuDeviceGetUuid", "cuDeviceGetUuid_v2"};
    CUuuid ids[2] = {0};
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        CUresult (*get)(CUuuid *, CUdevice) =
            (CUresult(*)(CUuuid *, CUdevice))driver_symbol(NAMES[i]);
        if (!get || get(&ids[i], 0) != CUDA_SUCCESS)
            return false;
    }
    return memcmp(&ids[0], &ids[1], sizeof *ids) != 0;
}

void usage_note_driver(void)
{
    int version = 0;
    int count = 0;
    if (!usage_is_observed())
        return;
    driver.cuDriverGetVersion(&version);
    driver.cuDeviceGetCount(&count);
    usage.driver_version = version;
    usage.partitioned = is_mig_instance() || !teardown_has_device();
    usage.under_mps = driver_under_mps();
    usage.visible_cards = count;
}

void usage_note_start(void)
{
    usage.pid = getpid();
    usage.group = getpgid(0);
    usage.session = getsid(0);
}

/* A child of vfork shares this memory, and may call setsid before its execve. */
void usage_note_own_process(void)
{
    if (usage.pid && usage.pid == getpid() && !atomic_exchange(&usage.needs_own_process, true))
        driver_announce_use();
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
    if (card & ~atomic_fetch_or(&usage.cards, card))
        driver_announce_use();
}

static void note_own_context(const uintptr_t *arguments)
{
    (void)arguments;
    if (!atomic_exchange(&usage.own_contexts, true))
        driver_announce_use();
}

static void note_question(const uintptr_t *arguments)
{
    (void)arguments;
    usage.asks_free_memory = true;
}

const struct hook USAGE_HOOKS[] = {
    WATCH("cuDevicePrimaryCtxRetain", note_card),
    WATCH("cuCtxCreate", note_own_context),
    WATCH("cuMemGetInfo", note_question),
    {0},
};

struct profile usage_now(void)
{
    struct profile run = {
        .cards = usage.cards,
        .several_cards = __builtin_popcountll(usage.cards) > 1,
        .visible_cards = (uint64_t)usage.visible_cards,
        .partitioned = usage.partitioned,
        .under_mps = usage.under_mps,
        .long_runs = timing_since_first_call_ns() > LONG_RUN_SECONDS * 1000000000LL,
        .works_first = (timing_before_cuda_ns() > WORK_FIRST_MS * 1000000LL) +
                       (timing_before_cuda_ns() > MUCH_WORK_FIRST_MS * 1000000LL),
        .own_contexts = usage.own_contexts,
        .asks_free_memory = usage.asks_free_memory,
        .needs_own_process = usage.needs_own_process || has_left_group(),
        .unseen_calls = driver_unseen_calls() != CAUSE_NONE,
    };
    streams_describe(&run);
    before_init_describe(&run, usage.driver_version);
    return run;
}
