#include "shim/track/usage.h"

#include "common/report_format.h"
#include "shim/core/state/timing.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static _Atomic uintptr_t streams[MAX_COUNTED_STREAMS];
static _Atomic bool graphs;
static _Atomic bool forks_first;
static _Atomic bool changes_variables_first;
static _Atomic bool asks_for_lazy_loading;

void usage_note_fork(void)
{
    if (!timing_saw_first_call())
        forks_first = true;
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
        changes_variables_first = true;
}

CUstream usage_watched_stream(const uintptr_t *arguments)
{
    if (hooked_call.row->argument != IN_LAUNCH_CONFIG)
        return hook_stream((CUstream)hook_argument(arguments, hooked_call.row->argument));
    const CUlaunchConfig *configuration = (const CUlaunchConfig *)arguments[0];
    return hook_stream(configuration ? configuration->hStream : NULL);
}

static void note_work(const uintptr_t *arguments)
{
    static THREAD_LOCAL char this_thread;
    CUstream stream = usage_watched_stream(arguments);
    uintptr_t key = stream == CU_STREAM_PER_THREAD ? (uintptr_t)&this_thread : (uintptr_t)stream;
    for (size_t i = 0; i < MAX_COUNTED_STREAMS; i++) {
        uintptr_t known = streams[i];
        if (known == key ||
            (!known && (atomic_compare_exchange_strong(&streams[i], &known, key) || known == key)))
            return;
    }
}

static void note_graph(const uintptr_t *arguments)
{
    (void)arguments;
    graphs = true;
}

const struct hook USAGE_HOOKS[] = {
    WATCH_WORK(note_work),
    WATCH_COPIES(note_work),
    WATCH("cuGraphLaunch", note_graph),
    {0},
};

struct usage_facts usage_now(int driver_version)
{
    enum { LAZY_BY_DEFAULT = 12020 };
    struct usage_facts facts = {0, graphs, forks_first,
                                changes_variables_first ||
                                    (asks_for_lazy_loading && driver_version < LAZY_BY_DEFAULT)};
    while (facts.streams < MAX_COUNTED_STREAMS && streams[facts.streams])
        facts.streams++;
    return facts;
}
