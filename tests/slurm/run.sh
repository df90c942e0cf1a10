#!/bin/bash
# Usage: run.sh BUILD [PROCTRACK...]. What the shim does to the end of a step, in a real Slurm with
# the simulated driver. It prints the times, and fails if anything outlives a job.
# shellcheck disable=SC2317 # shapes are called by name
here=$(dirname "$(realpath "$0")")
build=$(realpath "$1")
shift
if ! command -v slurmd munged >/dev/null || [ "$(id -u)" != 0 ]; then
    echo "SKIP: the Slurm tests need root, and the packages slurm-wlm and munge"
    exit 0
fi
work=$(mktemp -d)
# shellcheck source=tests/slurm/cluster.sh
. "$here/cluster.sh"
trap 'cluster_stop; rm -rf "$work"' EXIT
cd "$work" || exit
export PATH=$build:$build/sim:$PATH LD_LIBRARY_PATH=$build/sim SIM_NODE=$work/node
export SIM_INIT_MS=110 SIM_CONTEXT_MS=130 SIM_EXIT_MS=110
export XDG_CACHE_HOME=$work
shim=LD_PRELOAD=$build/libgpufast.so
failed=0

printf '#!/bin/sh\ndate +%%s%%N >began\nstatic set:0 launch\nexit $?\n' >wrapper.sh
# shellcheck disable=SC2016
printf '#!/bin/sh\ndate +%%s%%N >began\nfor step; do static $step; done\n' >loop.sh
# This cluster has no cards to ask for, and the variable stands for the module.
sed '/--gpus/d; s/^module load.*/date +%s%N >began/' "$here/../../examples/job.sbatch" >job.sbatch
printf '#!/bin/sh\ndate +%%s%%N >first\n./loop.sh "$@"\ndate +%%s%%N >began\n' >timed.sh
chmod +x ./*.sh

fail() {
    echo "FAIL: $1"
    failed=1
}

# Each gives the milliseconds from its start until Slurm has seen it end.
ms_since_began() { echo $((($(date +%s%N) - $(<began)) / 1000000)); }
step() { salloc -Q bash -c "date +%s%N >began; srun $* >out; $(declare -f ms_since_began); ms_since_began"; }
job() {
    sbatch -Q -o out "$@"
    while [ -n "$(squeue -h)" ]; do sleep 0.02; done
    ms_since_began
}

nothing_left() {
    ! pgrep -a '^gpufast-' -r D,R,S || fail "$1 outlived the job"
}

# The example script, with twenty short runs.
loop() {
    local inputs=(launch:{1..20})
    printf 'loop of 20: stock %s ms, ' "$(job loop.sh "${inputs[@]}")"
    printf 'with the shim %s ms, ' "$(export "${shim?}" && job loop.sh "${inputs[@]}")"
    echo "examples/job.sbatch $(export "${shim?}" && job job.sbatch static "${inputs[@]}") ms"
    [ "$(grep -c ' = 1$' out)" = 20 ] || fail "job.sbatch: $(<out)"
    nothing_left job.sbatch

    # timed.sh leaves the time of its end in `began`.
    gpufast batch -q ./timed.sh "${inputs[@]}" >out
    printf 'under gpufast batch: the loop takes %s ms outside Slurm' $((($(<began) - $(<first)) / 1000000))
    local after
    after=$(step gpufast batch -q ./timed.sh "${inputs[@]}")
    echo " and $((($(<began) - $(<first)) / 1000000)) ms in a step, which ends $after ms later"
    [ "$(grep -c ' = 1$' out)" = 20 ] || fail "gpufast batch: $(<out)"
    nothing_left "gpufast batch"
}

measure() { # LABEL VARIABLES [SECONDS THAT A KEEPER MAY TAKE TO NOTICE THE END]
    local times shape
    printf '| %s |' "$1"
    for shape in "step static set:0 launch" "step ./wrapper.sh" "job wrapper.sh"; do
        # shellcheck disable=SC2086,SC2163 # both split into words
        times=$(for _ in {1..5}; do (export _=_ $2 && $shape && sleep "${3-0}"); done | sort -n)
        printf ' %s |' "$(sed -n 3p <<<"$times")"
        grep -q '^launch = 1' out || fail "$1: $shape: $(<out)"
        nothing_left "$1: $shape"
    done
    echo
}

[ $# != 0 ] || set -- cgroup linuxproc pgid
for proctrack in "$@"; do
    cluster_start "$proctrack" || exit
    echo "proctrack/$proctrack, simulated driver, median ms: srun app | srun wrapper.sh | job script"
    measure stock ""
    measure default "$shim"
    measure GPUFAST_EXIT=handoff "$shim GPUFAST_EXIT=handoff" 0.1
    measure GPUFAST_KEEP=60 "$shim GPUFAST_KEEP=60" 0.5
    loop
    cluster_stop
done
exit $failed
