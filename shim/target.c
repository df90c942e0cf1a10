#include "target.h"

#include "settings.h"
#include "static_runtime.h"

#include <stdlib.h>
#include <unistd.h>

/* These pass the job on, even where the user has named them. */
static const char LAUNCHERS[] =
    "sh,bash,dash,ash,zsh,ksh,csh,tcsh,fish,env,time,timeout,nice,ionice,nohup,setsid,stdbuf,chrt,"
    "taskset,numactl,xargs,parallel,make,sudo,ssh,mpirun*,mpiexec*,orterun,orted,prterun,prted,"
    "hydra_*,srun,sbatch,salloc,aprun,jsrun,torchrun,apptainer,singularity,docker,podman,conda,uv";

/* Only the program's own file counts: a launcher may load CUDA through hwloc. */
static bool shows_cuda_code(const struct program *program)
{
    if (program_needs(program, "libcudart.so") || program_needs(program, "libcuda.so"))
        return true;
    struct elf_file file;
    if (!program_mentions(program, "dlvsym") || !elf_open(&file, "/proc/self/exe"))
        return false;
    bool found = elf_has_section(&file, ".nv_fatbin") || static_runtime_find(&file).present;
    elf_close(&file);
    return found;
}

static bool given_to_command(void)
{
    const char *parent = getenv(LAUNCHER_VARIABLE);
    return parent && strtol(parent, NULL, 10) == getppid();
}

bool target_wants_early_start(const struct program *program)
{
    /* The shim is on here, so GPUFAST_ONLY names this program if it is set at all. */
    return shows_cuda_code(program) ||
           ((*settings()->only || given_to_command()) && !globs_match_process(LAUNCHERS));
}
