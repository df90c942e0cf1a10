/* Python standbys, as the rest of the shim sees them. The logic that needs Python's objects is in
 * _gpufast/, in Python; the C here lets that into the interpreter. docs/architecture.md explains
 * the whole. */
#pragma once

#include "shim/standby/standby.h"

/* In a launch, before any constructor. Returns false unless this is CPython 3.9 or later, and may
 * get its imports ahead. It never returns if a standby runs the job. A run that uses listed
 * libraries and no card calls `account` at exit. */
bool python_launch(const struct standby_calls *calls, void (*account)(void));

/* Whether this launch will fork a template, just before it reads its script. */
bool python_is_about_to_fork(void);

/* What the run has saved and spent on imports. All is 0 in a process that has not followed them. */
struct import_totals {
    bool counts; /* as a run in the summary and in gpufast status, even if it uses no card */
    int64_t saved_ns;
    int64_t spent_ns;
    /* After python_finish: which listed library it imported itself and why, if that took it longer
     * than all that was ahead; or else NULL. */
    const char *missed;
};
struct import_totals python_totals(void);

/* At exit: records the outcome, and tells the server and the next run what this one imported. */
void python_finish(void);

/* Each does nothing in a process that has done no import ahead. */
void python_see_library(const void *address);
void python_see_lookup(const char *name);
void python_see_driver_start(void); /* ends a process that is importing */
