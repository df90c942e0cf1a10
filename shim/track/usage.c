#include "shim/track/usage.h"

#include "common/policy/level_policy.h"
#include "common/report_format.h"
#include "shim/core/state/timing.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

typedef _Atomic uintptr_t stream_set[MAX_COUNTED_STREAMS];

static stream_set streams;
static stream_set copy_streams;
static _Atomic unsigned streams_created;
static _Atomic unsigned growth;
static _Atomic card_set cards;
static _Atomic int visible_count;
static _Atomic bool graphs;
static _Atomic bool forks_first;
static _Atomic bool closes_descriptors;
static _Atomic bool changes_variables;
static _Atomic bool asks_for_lazy_loading;
static _Atomic bool loads_lazily_anyway;
static _Atomic bool names_create;
static _Atomic bool own_contexts;
static _Atomic bool asks_free_memory;

void usage_note_fork(void)
{
    if (!timing_saw_first_call())
        forks_first = true;
}

void usage_note_blind_close(void)
{
    if (!timing_saw_first_call())
        closes_descriptors = true;
}

void usage_note_driver(int version, int visible_cards)
{
    enum { LAZY_BY_DEFAULT = 12020 };
    loads_lazily_anyway = version >= LAZY_BY_DEFAULT;
    visible_count = visible_cards;
}

void usage_note_variable(const char *name, const char *value)
{
    if (!starts_with(name, "CUDA_") || timing_saw_first_call())
        return;
    char plain[64];
    snprintf(plain, sizeof plain, "%.*s", (int)strcspn(name, "="), name);
    const char *before = getenv(plain);
    if (strcmp(plain, "CUDA_HOME") == 0 || strcmp(plain, "CUDA_PATH") == 0) /* not the driver's */
        return;
    if (strcmp(plain, "CUDA_MODULE_LOADING") == 0 && !before && value && strcmp(value, "LAZY") == 0)
        asks_for_lazy_loading = true;
    else if (before && value ? strcmp(before, value) != 0 : before != value)
        changes_variables = true;
}

void usage_note_function(const char *name)
{
    if (starts_with(name, "cuCtxCreate"))
        names_create = true;
}

bool usage_may_create_contexts(void)
{
    return names_create;
}

CUstream usage_watched_stream(const uintptr_t *arguments)
{
    if (hooked_call.row->argument != IN_LAUNCH_CONFIG)
        return hook_stream((CUstream)hook_argument(arguments, hooked_call.row->argument));
    const CUlaunchConfig *configuration = (const CUlaunchConfig *)arguments[0];
    return hook_stream(configuration ? configuration->hStream : NULL);
}

static void add_stream(stream_set set, const uintptr_t *arguments)
{
    static THREAD_LOCAL char this_thread;
    CUstream stream = usage_watched_stream(arguments);
    uintptr_t key = stream == CU_STREAM_PER_THREAD ? (uintptr_t)&this_thread : (uintptr_t)stream;
    for (size_t i = 0; i < MAX_COUNTED_STREAMS; i++) {
        uintptr_t known = set[i];
        if (!known && atomic_compare_exchange_strong(&set[i], &known, key)) {
            growth++;
            return;
        }
        if (known == key)
            return;
    }
}

static void note_work(const uintptr_t *arguments)
{
    add_stream(streams, arguments);
}

static void note_copy(const uintptr_t *arguments)
{
    add_stream(streams, arguments);
    add_stream(copy_streams, arguments);
}

static void note_new_stream(const uintptr_t *arguments)
{
    (void)arguments;
    if (streams_created < MAX_COUNTED_STREAMS)
        streams_created++;
}

static void note_graph(const uintptr_t *arguments)
{
    (void)arguments;
    if (!graphs && !atomic_exchange(&graphs, true))
        growth++;
}

static void note_card(const uintptr_t *arguments)
{
    cards |= card_bit((int)arguments[1]);
}

static void note_own_context(const uintptr_t *arguments)
{
    (void)arguments;
    own_contexts = true;
}

static void note_question(const uintptr_t *arguments)
{
    (void)arguments;
    asks_free_memory = true;
}

const struct hook USAGE_HOOKS[] = {
    WATCH("cuGraphLaunch", note_graph),
    WATCH_WORK(note_work),
    WATCH_COPIES(note_copy),
    WATCH("cuStreamCreate", note_new_stream),
    WATCH("cuStreamCreateWithPriority", note_new_stream),
    WATCH("cuDevicePrimaryCtxRetain", note_card),
    WATCH("cuCtxCreate", note_own_context),
    WATCH("cuMemGetInfo", note_question),
    {0},
};

static uint64_t size_of(stream_set set)
{
    uint64_t count = 0;
    while (count < MAX_COUNTED_STREAMS && set[count])
        count++;
    return count;
}

struct profile usage_now(void)
{
    return (struct profile){
        .cards = cards,
        .several_cards = __builtin_popcountll(cards) > 1,
        .visible_cards = (uint64_t)visible_count,
        .streams = size_of(streams),
        .streams_created = streams_created,
        .copy_streams = size_of(copy_streams),
        .graphs = graphs,
        .long_runs = timing_since_first_call_ns() > LONG_RUN_SECONDS * 1000000000LL,
        .works_first = (timing_before_cuda_ns() > WORK_FIRST_MS * 1000000LL) +
                       (timing_before_cuda_ns() > MUCH_WORK_FIRST_MS * 1000000LL),
        .closes_descriptors = closes_descriptors,
        .forks_first = forks_first,
        .changes_variables = changes_variables || (asks_for_lazy_loading && !loads_lazily_anyway),
        .own_contexts = own_contexts,
        .asks_free_memory = asks_free_memory,
    };
}

unsigned usage_growth(void)
{
    return growth;
}
