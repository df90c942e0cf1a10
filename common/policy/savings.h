/* How much time the shim saved a process. docs/report.md explains the estimate. */
#pragma once

#include "common/policy/exit_policy.h"

struct savings_facts {
    int64_t init_ns;       /* cuInit, on whichever thread */
    int64_t cold_start_ns; /* cuInit without the keeper that was running; 0 if none was */
    int64_t context_ns;    /* the slowest of the contexts that the program used */
    int64_t waited_ns;     /* by the program, for the two */
    int64_t pinning_ns;    /* in allocations that the shim served */
    size_t pinned_bytes;   /* their sum */
    int64_t imports_ns;    /* that a Python template took in its place */
    int queues;            /* 0: not limited */
    int copy_queues;
    enum exit_action exit;
    bool ended_its_contexts; /* as by cudaDeviceReset, so the helper did not free them */
};

struct savings {
    int64_t measured_ns;  /* work that was timed while it ran beside the program's own */
    int64_t estimated_ns; /* work that was avoided, or left to another process */
};

/* What a context with these queues takes, as a share of the time for one with all. */
double context_share(const struct savings_facts *facts);

/* What a context that took so long with all queues, and its teardown, would save with these. */
int64_t savings_of_queues(int64_t context_ns, int queues, int copy_queues);

struct savings savings_of(const struct savings_facts *facts);
