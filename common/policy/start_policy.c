#include "common/policy/start_policy.h"

#include <ctype.h>
#include <cuda.h>
#include <stdlib.h>

/* These only start other programs, so they get no early start even where the user names them. */
static const char LAUNCHERS[] =
    "sh,bash,dash,ash,zsh,ksh,csh,tcsh,fish,env,time,timeout,nice,ionice,nohup,setsid,stdbuf,chrt,"
    "taskset,numactl,xargs,parallel,make,sudo,ssh,mpirun*,mpiexec*,orterun,orted,prterun,prted,"
    "hydra_*,srun,sbatch,salloc,aprun,jsrun,torchrun,apptainer,singularity,docker,podman,conda,uv";

static bool is_named(const char *globs, struct program_names names)
{
    return globs_match(globs, names.file) ||
           (names.interpreter && globs_match(globs, names.interpreter));
}

enum cause why_shim_is_off(const struct settings *settings, struct program_names names)
{
    if (!settings->enabled)
        return CAUSE_SHIM_OFF;
    if (is_named(settings->skip, names))
        return CAUSE_SKIPPED_BY_NAME;
    if (*settings->only && !is_named(settings->only, names))
        return CAUSE_NOT_NAMED;
    return CAUSE_NONE;
}

enum cause why_no_early_start(const struct settings *settings, const struct early_facts *facts)
{
    if (setting_follows_level(settings, "GPUFAST_EARLY"))
        return facts->debugger ? CAUSE_DEBUGGER : facts->why_not_by_profile;
    if (!settings->early)
        return CAUSE_EARLY_NOT_ASKED;
    /* The shim is on here, so GPUFAST_ONLY names this program if it is set at all. */
    bool named = (*settings->only || facts->given_to_command) && !is_named(LAUNCHERS, facts->names);
    if (!facts->shows_cuda && !named)
        return CAUSE_SHOWS_NO_CUDA;
    return facts->debugger ? CAUSE_DEBUGGER : CAUSE_NONE;
}

enum cause why_no_redirect(const struct settings *settings, const struct static_runtime *runtime,
                           bool debugger)
{
    if (settings->defer == DEFER_SHARED)
        return CAUSE_DEFER_SHARED;
    return debugger ? CAUSE_DEBUGGER : runtime->why_not;
}

enum cause why_no_background_context(int compute_mode, enum cause unseen_calls, bool debugger)
{
    if (unseen_calls)
        return unseen_calls;
    if (debugger)
        return CAUSE_DEBUGGER;
    return compute_mode == CU_COMPUTEMODE_DEFAULT ? CAUSE_NONE : CAUSE_COMPUTE_MODE;
}

static bool same(const char *one, const char *other)
{
    return one && other ? strcmp(one, other) == 0 : one == other;
}

/* The driver stops at the first entry that names no card. */
bool hides_every_card(const char *visible)
{
    const char *first = visible ? visible + strspn(visible, " +") : "0";
    return !isdigit((unsigned char)*first) && !starts_with(first, "GPU-") &&
           !starts_with(first, "MIG-");
}

static enum visibility of_only_card(const char *visible, const char *uuid)
{
    if (!visible)
        return SAME_CARDS;
    size_t length = strcspn(visible, ",");
    if (starts_with(visible, "GPU-"))
        return length > strlen("GPU-") && strncmp(visible, uuid, length) == 0 ? SAME_CARDS
                                                                              : NO_CARD;
    if (starts_with(visible, "MIG-"))
        return OTHER_CARDS;
    if (strtol(visible, NULL, 10) != 0)
        return NO_CARD;
    /* A card that is named twice is an error. */
    return starts_with(visible + length, ",0") ? OTHER_CARDS : SAME_CARDS;
}

enum visibility visibility_now(const struct visibility_facts *facts)
{
    struct card_choice now = facts->now;
    if (same(now.visible, facts->at_start.visible) && same(now.order, facts->at_start.order))
        return SAME_CARDS;
    if (now.order && !same(now.order, "PCI_BUS_ID") && !same(now.order, "FASTEST_FIRST"))
        return OTHER_CARDS;
    if (hides_every_card(now.visible))
        return NO_CARD;
    /* One card of several may be visible, and the new value name another. */
    bool only_card =
        facts->visible_cards == 1 && (!facts->at_start.visible || facts->device_files == 1);
    return only_card ? of_only_card(now.visible, facts->uuid) : OTHER_CARDS;
}
