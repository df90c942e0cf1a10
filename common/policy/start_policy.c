#include "common/policy/start_policy.h"

#include "common/system/host.h"

#include <cuda.h>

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
