/* What can be learnt about a program from its file. */
#pragma once

#include "cli/util/cli.h"
#include "common/elf/static_runtime.h"

enum runtime_kind { RUNTIME_NONE, RUNTIME_SHARED, RUNTIME_STATIC, RUNTIME_STRIPPED };

struct inspection {
    const char *path;        /* as a shell would find it; NULL if it would not */
    const char *interpreter; /* for a script; the rest is then about this */
    const char *no_preload;  /* why LD_PRELOAD cannot reach it, or NULL */
    struct static_runtime static_runtime;
    enum runtime_kind runtime;
    bool links_driver;
};

struct inspection inspect_program(const char *name);

static inline bool inspection_shows_cuda(const struct inspection *program)
{
    return program->runtime != RUNTIME_NONE || program->links_driver;
}

/* Warns if the shim cannot get into the program. */
void warn_if_unreachable(const char *name);
