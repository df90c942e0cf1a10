#!/bin/bash
# Usage: bench.sh BUILD FOLDER [WORKLOAD...]. Leaves the figures in FOLDER, for bench-report.py.
# Without a GPU it runs the workloads that need none. RUNS sets the rounds of the quick ones.
# shellcheck disable=SC2317 # workloads are called by name
set -eu
here=$(dirname "$(realpath "$0")")
build=$(realpath "$1")
mkdir -p "$2"
out=$(realpath "$2")
shift 2
export PATH=$build:$build/examples:$PATH
shim=LD_PRELOAD=$build/libgpufast.so
runs=${RUNS:-10}
pipe=$(mktemp -d)
trap 'rm -rf "$pipe"' EXIT
# NumPy's idle threads spin, and an image without bytecode compiles every import: both add noise.
export OPENBLAS_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE='' PYTHONPYCACHEPREFIX=$pipe/bytecode

mps_arm() { # NAME VARIABLES: adds to `arms`
    command -v nvidia-cuda-mps-control >/dev/null || return 0
    arms+=(--variant "GPUFAST=off CUDA_MPS_PIPE_DIRECTORY=$pipe ${2-}" --name "$1"
        --setup "'$here/mps.sh' start" --cleanup "'$here/mps.sh' stop")
}

# A keeper that a run leaves is not up in time for the very next one, so the arm starts its own.
shim_arm() { # NAME VARIABLES
    arms+=(--variant "GPUFAST=on $2" --name "$1")
    [[ $2 != *GPUFAST_KEEP* ]] || arms+=(--setup "gpufast keep -d" --cleanup "gpufast keep --stop")
}

tuned_arm() { # NAME TUNE_ARGUMENTS...
    gpufast tune -w 0 -o "$pipe/tuned" "${@:2}" | tee "$out/$1.txt"
    tuned=$(sed -n 's/^export //p' "$pipe/tuned" | tr '\n' ' ')
    shim_arm tuned "$tuned"
}

ab() { # NAME AB_ARGUMENTS...
    gpufast ab -w 0 --back-to-back 0 --breakdown 0 --export-json "$out/$1.json" "${arms[@]}" "${@:2}"
    arms=()
}

# Collects the "NAME: 1.5 ms" lines that a program prints on stderr, in interleaved rounds.
timers() { # WORKLOAD ROUNDS ARM=VARIABLES... -- COMMAND...
    local name=$1 rounds=$2 each=() arm
    for ((shift_by = 3; shift_by <= $#; shift_by++)); do
        [ "${!shift_by}" != -- ] || break
        each+=("${!shift_by}")
    done
    shift "$shift_by"
    for ((round = 0; round < rounds; round++)); do
        for ((place = 0; place < ${#each[@]}; place++)); do
            arm=${each[(place + round) % ${#each[@]}]}
            sleep 0.15 # the last run's helper leaves
            # shellcheck disable=SC2086 # the variables split into words
            env ${arm#*=} "$@" 2>&1 >/dev/null | sed -n "s/^\(.*\): \(.*\) ms$/${arm%%=*}\t\1\t\2/p"
        done
    done | tee "$out/$name.tsv"
}

gpu_minimal() {
    shim_arm keeper GPUFAST_KEEP=60
    tuned_arm minimal -- minimal
    mps_arm MPS
    mps_arm "MPS, one queue" CUDA_DEVICE_MAX_CONNECTIONS=1
    ab minimal -r "$runs" -w 1 --back-to-back 5 --breakdown 2 -- minimal
    ab minimal-shared -r "$runs" -- minimal-shared
}

gpu_throughput() {
    ab throughput -r 2 --back-to-back 100 -- minimal
}

gpu_legacy() {
    ab legacy-shared -r "$runs" -- legacy-shared
    mps_arm MPS
    ab legacy -r $((runs / 2)) -- legacy
    timers select 3 stock= "gpufast=$shim" -- legacy
    timers select-shared 3 stock= "gpufast=$shim" -- legacy-shared
}

gpu_launches() {
    timers launches 4 stock= "gpufast=$shim" -- launches
    timers launches-shared 4 stock= "gpufast=$shim" -- launches-shared
}

gpu_reader() {
    tuned_arm reader -r 4 -- reader
    mps_arm MPS
    ab reader -r $((runs / 2)) -- reader
}

gpu_streams() {
    tuned_arm streams -r 4 -- streams
    ab streams -r $((runs / 2)) -- streams
}

has_module() {
    python3 -c "import importlib.util as u; exit(not u.find_spec('$1'))"
}

gpu_cupy() {
    has_module cupy || return 0
    local command=(python3 -c "import cupy; print(cupy.arange(10).sum())")
    "${command[@]}" # fills the caches of bytecode and kernels
    tuned_arm cupy -r 8 -- "${command[@]}"
    mps_arm MPS
    ab cupy -r "$runs" -- "${command[@]}"
}

# The import's noise would hide what the other steps of a tuning can save, and each takes a minute.
gpu_torch() {
    has_module torch || return 0
    local command=(python3 -c "
import sys, time, torch
began = time.perf_counter()
print(torch.ones(1, device='cuda').item())
print(f'first use: {1e3 * (time.perf_counter() - began):.1f} ms', file=sys.stderr)")
    "${command[@]}"
    tuned_arm torch -r 7 --try early,keeper -- "${command[@]}"
    mps_arm MPS
    ab torch -r $((runs * 3 / 4)) -- "${command[@]}"
    # A keeper would serve the stock runs too.
    timers torch 5 stock= "tuned=$shim $tuned GPUFAST_KEEP=0" -- "${command[@]}"
}

gpu_waits() {
    timers waits 3 "spin=$shim GPUFAST_SYNC=spin" "block=$shim GPUFAST_SYNC=block" \
        "adaptive=$shim GPUFAST_SYNC=adaptive" -- waits 5 50 500 5000 50000 0
}

gpu_opencl() {
    [ -x "$build/examples/opencl" ] || return 0
    echo libnvidia-opencl.so.1 >"$pipe/nvidia.icd"
    OCL_ICD_VENDORS=$pipe OCL_ICD_FILENAMES=libnvidia-opencl.so.1 \
        timers opencl 3 spin= "adaptive=$shim GPUFAST_SYNC=adaptive" -- opencl
}

gpu_keeper() {
    gpufast keep -d
    local pid before
    pid=$(gpufast keep --status | tr -dc 0-9)
    cpu_ns() { awk '{ sum += $1 } END { printf "%d", sum }' /proc/"$pid"/task/*/schedstat; }
    sleep 0.2 && before=$(cpu_ns) && sleep 3
    printf 'keeper\t%s\t%s\n' "RSS, KiB" "$(awk '/^VmRSS/ { print $2 }' "/proc/$pid/status")" \
        "CPU in 3 s, us" $((($(cpu_ns) - before) / 1000)) | tee "$out/keeper.tsv"
    gpufast keep --stop
}

# How long a process that is running already waits for a predecessor's card memory.
gpu_memory() {
    local program case
    program=$(find "$build/gpu" -name 'scenario-*-static' | sort -V | tail -n 1)
    for case in "auto sync" "auto hold:2700 pin:256" "handoff sync" "handoff pin:256" \
        "handoff pin:1024"; do
        local step="await:$shim GPUFAST_EXIT=${case%% *} $program set:0 ${case#* } >/dev/null"
        "$program" sync "$step" "$step" "$step" | sed -n "s/^await.* = /${case/ /\\t}\t/p"
    done | tee "$out/memory.tsv"
}

host_true() {
    ab true -r 1000 -w 50 /bin/true
    [ ! -x "$build/release/gpufast" ] || PATH=$build/release:$PATH ab true-release -r 1000 /bin/true
}

host_simulated() {
    local -x LD_LIBRARY_PATH=$build/sim SIM_INIT_MS=110 SIM_CONTEXT_MS=130 SIM_EXIT_MS=110
    local -x PATH=$build/sim:$PATH SIM_CARDS SIM_GLOBAL_LOCK
    for SIM_CARDS in 1 2 4 8; do
        for SIM_GLOBAL_LOCK in 0 1; do
            ab "simulated-$SIM_CARDS-$SIM_GLOBAL_LOCK" -r 3 -- static select-all sleep:300 launch
        done
    done
}

arms=()
workloads=("$@")
kinds=host_
if nvidia-smi -L >/dev/null 2>&1; then kinds='gpu_|host_'; else echo "No GPU here." >&2; fi
[ $# != 0 ] || mapfile -t workloads < <(compgen -A function | sed -En "s/^($kinds)//p")
for workload in "${workloads[@]}"; do
    SECONDS=0
    "$(compgen -A function | grep -Ex "($kinds)$workload" || echo "no such workload: $workload")"
    echo "$workload: done in $SECONDS s"
done
