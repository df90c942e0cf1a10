#include "usage.h"

#include "gate.h"
#include "hooks.h"
#include "record.h"
#include "wait/adaptive.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static _Atomic uintptr_t streams[MAX_COUNTED_STREAMS];
static _Atomic bool graphs;
static _Atomic bool forks_first;
static _Atomic bool changes_variables_first;

void usage_note_fork(void)
{
    if (!record_saw_first_call())
        forks_first = true;
}

void usage_note_variable(const char *name, const char *value)
{
    if (!name || !starts_with(name, "CUDA_") || record_saw_first_call())
        return;
    char plain[64];
    snprintf(plain, sizeof plain, "%.*s", (int)strcspn(name, "="), name);
    const char *before = getenv(plain);
    /* The driver reads no toolkit path, and frameworks ask for lazy loading, which it has. */
    bool harmless = strcmp(plain, "CUDA_HOME") == 0 || strcmp(plain, "CUDA_PATH") == 0 ||
                    (strcmp(plain, "CUDA_MODULE_LOADING") == 0 && !before && value &&
                     strcmp(value, "LAZY") == 0);
    if (!harmless && (before && value ? strcmp(before, value) != 0 : before != value))
        changes_variables_first = true;
}

void usage_note_stream(CUstream stream)
{
    static THREAD_LOCAL char this_thread;
    stream = hook_stream(stream);
    adaptive_note_work(stream);
    uintptr_t key = stream == CU_STREAM_PER_THREAD ? (uintptr_t)&this_thread : (uintptr_t)stream;
    for (size_t i = 0; i < MAX_COUNTED_STREAMS; i++) {
        uintptr_t known = streams[i];
        if (known == key ||
            (!known && (atomic_compare_exchange_strong(&streams[i], &known, key) || known == key)))
            return;
    }
}

static void note_work(const uintptr_t *arguments)
{
    usage_note_stream((CUstream)gate_argument(arguments, gate_hook()->argument));
}

static void note_configured_launch(const uintptr_t *arguments)
{
    const CUlaunchConfig *configuration = (const CUlaunchConfig *)arguments[0];
    if (configuration)
        usage_note_stream(configuration->hStream);
}

static void note_graph(const uintptr_t *arguments)
{
    note_work(arguments);
    graphs = true;
}

struct hook USAGE_HOOKS[] = {
    WATCH_VARIANTS("cuLaunchKernel", "_ptsz", note_work, 8),
    WATCH_VARIANTS("cuLaunchCooperativeKernel", "_ptsz", note_work, 8),
    WATCH_VARIANTS("cuLaunchKernelEx", "_ptsz", note_configured_launch, 0),
    WATCH_VARIANTS("cuMemcpyAsync", "_ptsz", note_work, 3),
    WATCH_VARIANTS("cuMemcpyHtoDAsync_v2", "_ptsz", note_work, 3),
    WATCH_VARIANTS("cuMemcpyDtoHAsync_v2", "_ptsz", note_work, 3),
    WATCH_VARIANTS("cuMemcpyDtoDAsync_v2", "_ptsz", note_work, 3),
    WATCH_VARIANTS("cuMemcpy2DAsync_v2", "_ptsz", note_work, 1),
    WATCH_VARIANTS("cuMemcpy3DAsync_v2", "_ptsz", note_work, 1),
    WATCH_VARIANTS("cuMemcpyPeerAsync", "_ptsz", note_work, 5),
    WATCH_VARIANTS("cuMemsetD8Async", "_ptsz", note_work, 3),
    WATCH_VARIANTS("cuLaunchHostFunc", "_ptsz", note_work, 0),
    WATCH_VARIANTS("cuGraphLaunch", "_ptsz", note_graph, 1),
    {0},
};

struct usage_facts usage_now(void)
{
    struct usage_facts facts = {0, graphs, forks_first, changes_variables_first};
    while (facts.streams < MAX_COUNTED_STREAMS && streams[facts.streams])
        facts.streams++;
    return facts;
}
