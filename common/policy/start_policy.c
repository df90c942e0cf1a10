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

const char *why_shim_is_off(const struct settings *settings, struct program_names names)
{
    if (!settings->enabled)
        return "the shim is switched off; see the settings";
    if (is_named(settings->skip, names))
        return "GPUFAST_SKIP names it";
    if (*settings->only && !is_named(settings->only, names))
        return "GPUFAST_ONLY does not name it";
    return NULL;
}

const char *why_no_early_start(const struct settings *settings, const struct early_facts *facts)
{
    if (setting_follows_level(settings, "GPUFAST_EARLY"))
        return facts->debugger ? DEBUGGER_ATTACHED : facts->why_not_by_profile;
    if (!settings->early)
        return "not asked for; GPUFAST_LEVEL=fast learns whether it is safe and helps";
    /* The shim is on here, so GPUFAST_ONLY names this program if it is set at all. */
    bool named = (*settings->only || facts->given_to_command) && !is_named(LAUNCHERS, facts->names);
    if (!facts->shows_cuda && !named)
        return "the program shows no CUDA code; name it in GPUFAST_ONLY, or use gpufast run";
    return facts->debugger ? DEBUGGER_ATTACHED : NULL;
}

const char *why_no_redirect(const struct settings *settings, const struct static_runtime *runtime,
                            bool debugger)
{
    if (settings->defer == DEFER_SHARED)
        return "GPUFAST_DEFER=shared";
    return debugger ? DEBUGGER_ATTACHED : runtime->why_not;
}

const char *why_no_background_context(int compute_mode, const char *unseen_calls, bool debugger)
{
    if (unseen_calls)
        return unseen_calls;
    if (debugger)
        return DEBUGGER_ATTACHED;
    return compute_mode == CU_COMPUTEMODE_DEFAULT ? NULL
                                                  : "the card is in exclusive or prohibited mode";
}
