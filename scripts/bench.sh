#!/bin/bash
# Usage: bench.sh BUILD FOLDER [WORKLOAD...]. Leaves the figures in FOLDER, for bench-report.py.
# Without a GPU it runs the workloads that need none. RUNS sets the rounds of the quickest.
# BASELINE may name the build folder of another release.
# ARMS, such as "stock|max", limits the workloads whose arms run one after another.
# shellcheck disable=SC2016,SC2317 # workloads are called by name, and other shells expand some words
set -eu
here=$(dirname "$(realpath "$0")")
build=$(realpath "$1")
mkdir -p "$2"
out=$(realpath "$2")
shift 2
export PATH=$build:$build/examples:$PATH
shim="LD_PRELOAD=$build/libgpufast.so"
alone="$shim GPUFAST_KEEP=0" # a keeper would serve the next arm's run too
runs=${RUNS:-6}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# NumPy's idle threads spin, and an image without bytecode compiles every import: both add noise.
export OPENBLAS_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE='' PYTHONPYCACHEPREFIX=${PYTHONPYCACHEPREFIX-$work/bytecode}
export GPUFAST_PROFILES=$work/profiles
baseline=${BASELINE:+$("$BASELINE/gpufast" --version | grep -o '[0-9.]*$')}
mps=CUDA_MPS_PIPE_DIRECTORY=$work/mps

has_mps() { command -v nvidia-cuda-mps-control >/dev/null; }
has_module() { python3 -c "import importlib.util as u; exit(not u.find_spec('$1'))"; }

mps_arm() { # NAME [VARIABLE]
    ! has_mps || arms+=(--variant "GPUFAST=off $mps ${2-}" --name "$1"
        --setup "'$here/mps.sh' start" --cleanup "'$here/mps.sh' stop")
}

ab() { # NAME 'ARM...' AB_ARGUMENTS... Stock and the level default are always there.
    local arms=() arm
    for arm in $2; do
        case $arm in
        mps) mps_arm MPS ;;
        mps1) mps_arm "MPS, one queue" CUDA_DEVICE_MAX_CONNECTIONS=1 ;;
        max) arms+=(--variant "GPUFAST_LEVEL=max GPUFAST_QUEUES=learned" --name max) ;; # as under gpufast batch
        *) arms+=(--variant "GPUFAST_LEVEL=$arm" --name "$arm") ;;
        esac
    done
    env -u GPUFAST_PROFILES gpufast ab -w 0 --back-to-back 0 --breakdown 1 --export-json "$out/$1.json" "${arms[@]}" "${@:3}" >/dev/null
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
            sleep 0.2 # the last run's helper leaves
            # shellcheck disable=SC2086 # the variables split into words
            env ${arm#*=} "$@" 2>&1 >/dev/null | sed -n "s/^\(.*\): \(.*\) ms$/${arm%%=*}\t\1\t\2/p"
        done
    done >"$out/$name.tsv"
}

gpu_minimal() {
    ab minimal "fast max mps mps1" -r "$runs" --breakdown "$runs" --prepare "sleep 0.25" -- minimal
    ab first fast -r "$runs" --first-run -- minimal
    ab reset fast -r 3 -- busy 0 reset
}

gpu_overlap() {
    ab legacy "fast max" -r 3 -- legacy
    ab reader "fast max" -r 3 -- reader
}

gpu_streams() {
    ab streams "fast max mps mps1" -r 3 --prepare "sleep 0.25" -- streams
    timers stream-loop 3 stock= "learned=$alone GPUFAST_LEVEL=fast GPUFAST_QUEUES=learned" -- streams
}

# Prints a line for bench-report.py: the time of a command in ms, divided by the jobs that it runs.
timed() { # TIMER JOBS COMMAND...
    local began=${EPOCHREALTIME/[.,]/}
    "${@:3}" >/dev/null || return
    local micro=$(((${EPOCHREALTIME/[.,]/} - began) / $2))
    printf '%s\t%s\t%d.%03d\n' "$ARM" "$1" $((micro / 1000)) $((micro % 1000))
}

# PyPI's fork server for Python. Its launcher needs a terminal, so the figures go through descriptor 3.
with_preloaded() { # FUNCTION
    local -x LAUNCHER=$work/preloaded
    python3 -m preloaded.py_preloaded_bundle_fork_server torch torch._dynamo numpy -o "$LAUNCHER" >/dev/null
    python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' bash -c "$1 >&3; \$LAUNCHER --preloaded-exit-server" 3>&1 >/dev/null </dev/null
}

# Calls a function once in each arm, each with an empty cache of profiles.
in_arms() { # FUNCTION ARM...
    local body=$1 arm
    export -f "${body?}" timed repeat
    for arm in "${@:2}"; do
        [[ $arm =~ ^(${ARMS-.*})$ ]] || continue
        rm -rf "$GPUFAST_PROFILES"
        local -x ARM=$arm
        case $arm in
        stock) bash -c "$body" ;;
        default) env "$shim" bash -c "$body" && sleep 0.3 && gpufast keep --stop >&2 ;;
        fast | max) gpufast batch -q --level "$arm" -- bash -c "$body" ;;
        shell) SHELL=bash gpufast shell -q -- -c "$body" ;;
        baseline*) [ -z "${BASELINE-}" ] || ARM="$baseline, ${arm#* }" \
            "$BASELINE/gpufast" batch -q --level "${arm#* }" -- bash -c "$body" ;;
        preloaded) ! has_module preloaded || with_preloaded "$body" ;;
        MPS*) ! has_mps || {
            env "$mps" "$here/mps.sh" start
            env "$mps" CUDA_DEVICE_MAX_CONNECTIONS=1 bash -c "minimal >/dev/null; $body" || true
            env "$mps" "$here/mps.sh" stop
        } ;;
        esac
    done
}
all_arms=(stock default fast max "baseline max" "MPS, one queue")

repeat() { # TIMES PAUSE COMMAND...
    for ((turn = 0; turn < $1; turn++)); do "${@:3}" && sleep "$2" || return; done
}

paused() {
    repeat 3 0.25 minimal >/dev/null
    repeat "$([ "$ARM" = stock ] && echo 5 || echo 11)" 0.25 timed minimal 1 minimal
}

gpu_paused() { in_arms paused "${all_arms[@]}" >"$out/paused.tsv"; }

sweeps() {
    local count=24 sweep
    [[ $ARM != stock && $ARM != default ]] || count=12
    for sweep in "1 0" "4 0" "1 100" "4 100"; do
        repeat 2 0.1 busy 0 >/dev/null
        timed "$sweep" "$count" xargs -P "${sweep% *}" -I{} busy "${sweep#* }" < <(seq "$count") || return
    done
}

gpu_sweeps() { in_arms sweeps "${all_arms[@]}" >"$out/sweeps.tsv"; }

# Each of 20 programs runs once in each pass. All have a profile by then.
suite() {
    local tests=("$SUITE"/*) test
    [[ $ARM == stock || $ARM == MPS* ]] || printf '%s\n' "${tests[@]}" | xargs -P4 -I{} env {} 20 >/dev/null
    timed "in turn" 20 xargs -I{} env {} 20 < <(printf '%s\n' "${tests[@]}")
    timed "four at a time" 20 xargs -P4 -I{} env {} 20 < <(printf '%s\n' "${tests[@]}")
    [[ $ARM != stock && $ARM != MPS* ]] || return 0
    for test in "${tests[@]}"; do repeat 3 0 "$test" 0 >/dev/null; done
    timed "in turn, after repeats" 20 xargs -I{} env {} 20 < <(printf '%s\n' "${tests[@]}")
    for test in "${tests[@]: -8}"; do repeat 3 0 "$test" 0 >/dev/null; done
    timed "four at a time, after repeats" 20 xargs -P4 -I{} env {} 20 < <(printf '%s\n' "${tests[@]}")
}

gpu_suite() {
    local -x SUITE=$work/suite
    mkdir "$SUITE"
    for test in {10..29}; do cp "$build/examples/busy" "$SUITE/$test"; done
    in_arms suite stock default fast max "baseline max" "MPS, one queue" >"$out/suite.tsv"
}

gpu_cupy() {
    has_module cupy || return 0
    local command=(python3 -c "import cupy; print(cupy.arange(10).sum())")
    "${command[@]}" >/dev/null # fills the caches of bytecode and kernels
    ab cupy "fast max mps mps1" -r 4 -- "${command[@]}"
}

gpu_torch() {
    has_module torch || return 0
    local command=(python3 -c "import torch; print(torch.ones(1, device='cuda').item())")
    "${command[@]}" >/dev/null
    ab torch "fast max" -r 2 --breakdown 0 -- "${command[@]}"
    timers torch-pin 2 stock= "gpufast=$alone" -- python3 -c "
import sys, time, torch
torch.cuda.init(); torch.cuda.synchronize(); data = torch.ones(2 << 30, dtype=torch.uint8); began = time.perf_counter()
data.pin_memory(); print(f'pin_memory: {1e3 * (time.perf_counter() - began):.1f} ms', file=sys.stderr)"
}

# Each job runs alone after a pause, and then four at a time.
python_jobs() {
    local job jobs=(torch_line mlp resnet gpt cupy_fft)
    for job in "${jobs[@]}"; do
        [[ $ARM != *max ]] || repeat 3 0.5 python3 "$job.py" </dev/null >/dev/null
        [[ $ARM == MPS* ]] || repeat "$([[ $ARM == *max ]] && echo 3 || echo 1)" 0.8 timed "$job" 1 python3 "$job.py" </dev/null
        [[ $ARM == MPS* && $job != mlp ]] || python_sweep "$job, -P4" "$job"
    done
}

python_sweep() { # TIMER JOB [COUNT]. With a count, nothing is warmed first.
    local count=${3-$([[ $ARM == *max ]] && echo 24 || echo 8)}
    [[ $ARM != *max || -n ${3-} ]] || seq 8 | xargs -P4 -n1 python3 "$2.py" --seed >/dev/null
    [ -n "${3-}" ] || pause
    timed "$1" "$count" xargs -P4 -n1 python3 "$2.py" --seed < <(seq "$count")
}

# Waits, as a person would, until no template imports.
pause() {
    sleep 0.8
    while [[ $ARM =~ ^(shell|max)$ && $(gpufast status --json) == *'"importing": true'* ]]; do sleep 0.8; done
}

# One script starts the template. Each of the others runs once, after a pause.
python_ten() {
    local script
    "${LAUNCHER-python3}" mlp.py >/dev/null
    for script in ten/*.py; do pause && timed "a new script" 1 "${LAUNCHER-python3}" "$script"; done |
        awk -F'\t' '{ total += $3 } END { print $1 "\tten new scripts, once each\t" total }'
}

python_tools() {
    local pytest=(python3 -m pytest -q -p no:cacheprovider more/test_card.py)
    [ "$ARM" = stock ] || { python3 mlp.py && pause && python3 gpt.py && python3 more/trainer.py; } >/dev/null
    for _ in 1 2; do
        ! has_module pytest || { pause && timed "pytest, 4 tests" 1 "${pytest[@]}"; }
        pause && timed "Trainer, 8 steps" 1 python3 more/trainer.py
    done
}

python_first() {
    timed "mlp, first run" 1 python3 mlp.py
    pause && timed "mlp, second run" 1 python3 mlp.py
    pause && timed "a job that is taken back" 1 python3 more/taken_back.py "$GPUFAST_PROFILES.log"
}

python_whole() { python_sweep "40 mlp, from an empty cache" mlp 40; }

# A one-liner that has never run. It prints the time of its last statement, from which its exit is timed.
python_line() {
    local size
    [ "$ARM" = stock ] || repeat 3 0.5 python3 torch_line.py >/dev/null
    for size in $(seq "$([[ $ARM == shell ]] && echo 5 || echo 2)"); do
        pause && timed "a new one-liner" 1 python3 -c "import torch, time, os
print(torch.ones($size, device='cuda').sum().item()); os.write(3, b'%d' % (time.time() * 1e6))" 3>"$GPUFAST_PROFILES.end"
        printf '%s\tafter its last statement\t%d\n' "$ARM" $(((${EPOCHREALTIME/[.,]/} - $(<"$GPUFAST_PROFILES.end")) / 1000))
    done
}

# The script's own part, after its imports: once, and a second time in the same process.
python_own() {
    local job twice
    for job in mlp resnet gpt; do
        twice=$GPUFAST_PROFILES-$job.py
        { grep -E '^(import|from) ' "$job.py" && printf '%s\n' "import sys, time
for turn in 'first', 'second':
    began = time.perf_counter()
    exec(open('$job.py').read())
    print(f'$ARM\t$job, {turn} time\t{1e3 * (time.perf_counter() - began):.1f}', file=sys.stderr)"; } >"$twice"
        repeat 3 0.3 python3 "$twice" >/dev/null 2>&1
        for _ in 1 2 3; do pause && { python3 "$twice" >/dev/null; } 2>&1; done
    done
}

python_pretrained() {
    local job=(python3 more/pretrained.py "$GPUFAST_PROFILES-model")
    repeat "$([ "$ARM" = stock ] && echo 1 || echo 4)" 0.5 "${job[@]}" >/dev/null 2>&1
    for _ in 1 2 3; do pause && timed "from_pretrained, a small model" 1 "${job[@]}" 2>/dev/null; done
}

python_cores() {
    taskset -pc "$(python3 -c 'import os; print(*sorted(os.sched_getaffinity(0))[:4], sep=",")')" $$ >/dev/null
    python_sweep "mlp, -P4 on 4 cores" mlp
}

python_unserved() { # one of several ranks is never served
    local -x RANK=0 LOCAL_RANK=0 WORLD_SIZE=2
    python3 cupy_fft.py >/dev/null
    for _ in {1..15}; do # by turns, since the difference is smaller than the drift
        for ARM in fast max; do GPUFAST_LEVEL=$ARM repeat 1 0.2 timed "cupy_fft, not served" 1 python3 cupy_fft.py; done
    done
}

python_edit() {
    local script=$GPUFAST_PROFILES.py
    cp mlp.py "$script"
    [ "$ARM" = stock ] || { repeat 3 0 python3 "$script" >/dev/null && echo 'print("edited")' >>"$script" && sleep 125; }
    # A virtual machine may empty its file cache while idle, which would slow only the arm that waits.
    GPUFAST=off repeat 1 0.8 python3 mlp.py >/dev/null
    timed "mlp, edited, two minutes later" 1 python3 "$script"
}

python_jax() {
    local -x JAX_COMPILATION_CACHE_DIR=$GPUFAST_PROFILES-jax JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS=0
    repeat "$([ "$ARM" = max ] && echo 3 || echo 1)" 0.5 python3 jax_grad.py >/dev/null
    repeat 2 0.8 timed "jax_grad, with its cache" 1 python3 jax_grad.py
}

in_python_arms() ( # FUNCTION ARM...
    has_module torch || return 0
    cd "$here/../examples/python"
    export -f python_sweep pause has_module
    # The first run fills the caches of bytecode and kernels.
    [ -d "$PYTHONPYCACHEPREFIX/filled" ] || printf '%s\n' ./*.py ten/*.py more/trainer.py | xargs -P8 -n1 python3 >/dev/null
    mkdir -p "$PYTHONPYCACHEPREFIX/filled"
    in_arms "$@" >"$out/${1//_/-}.tsv"
)

gpu_python_ten() { in_python_arms python_ten stock shell preloaded "MPS, one queue"; }
gpu_python_tools() { in_python_arms python_tools stock shell; }
gpu_python_first() { in_python_arms python_first stock shell shell stock; }
gpu_python_jobs() { in_python_arms python_jobs stock max "baseline max" "MPS, one queue"; }
gpu_python_whole() { in_python_arms python_whole stock max; }
gpu_python_line() { in_python_arms python_line stock shell "baseline max"; }
gpu_python_own() { in_python_arms python_own max "baseline max"; }
gpu_python_pretrained() { in_python_arms python_pretrained stock max "baseline max"; }
gpu_python_cores() { in_python_arms python_cores stock max "baseline max"; }
gpu_python_unserved() { in_python_arms python_unserved max; }
gpu_python_jax() { in_python_arms python_jax stock max; }
gpu_python_edit() { in_python_arms python_edit stock shell; }

# For `timers`: stock, this build at `fast`, and the baseline's if there is one.
fast_arms=(stock= "fast=$alone GPUFAST_LEVEL=fast")
[ -z "${BASELINE-}" ] || fast_arms+=("$baseline, fast=LD_PRELOAD=$BASELINE/libgpufast.so GPUFAST_KEEP=0 GPUFAST_LEVEL=fast")

gpu_copies() {
    has_module safetensors || return 0
    timers copies 1 "${fast_arms[@]}" -- python3 "$here/../examples/python/more/copies.py"
}

gpu_weights() {
    has_module transformers || return 0
    local job=(python3 "$here/../examples/python/more/weights.py" "$work/weights")
    env "$shim" GPUFAST_KEEP=0 GPUFAST_LEVEL=fast "${job[@]}" 2>/dev/null
    timers weights 1 "${fast_arms[@]}" -- "${job[@]}"
    rm -r "$work/weights"
}

one_product() {
    repeat 3 0.25 product >/dev/null
    repeat 5 0.5 timed "one cuBLAS product" 1 product
}

gpu_product() { in_arms one_product stock fast max "baseline max" "MPS, one queue" >"$out/product.tsv"; }

gpu_pinned() {
    timers pinned-256 5 stock= "gpufast=$alone" -- loader 256 free
    timers pinned-4096 3 stock= "gpufast=$alone" -- loader 4096 free
    ab loader fast -r 2 -- loader 4096
}

gpu_launches() {
    timers launches 2 "${fast_arms[@]}" -- launches
    timers select 3 stock= "gpufast=$alone" -- legacy
}

gpu_waits() {
    timers waits 1 "spin=$alone GPUFAST_SYNC=spin" "block=$alone GPUFAST_SYNC=block" \
        "adaptive=$alone GPUFAST_SYNC=adaptive" -- waits 5 50 500 5000 50000 0
    [ -x "$build/examples/opencl" ] || return 0
    echo libnvidia-opencl.so.1 >"$work/nvidia.icd"
    OCL_ICD_VENDORS=$work OCL_ICD_FILENAMES=libnvidia-opencl.so.1 \
        timers opencl 1 spin= "adaptive=$alone GPUFAST_SYNC=adaptive" -- opencl
}

# How long a process that is running already waits for a predecessor's card memory.
gpu_memory() {
    local program case
    program=$(find "$build/gpu" -name 'scenario-*-static' | sort -V | tail -n 1)
    for case in "default sync" "default hold:2700 pin:256" "fast sync" "fast hold:40000 pin:4096"; do
        local step="await:$alone GPUFAST_LEVEL=${case%% *} $program set:0 ${case#* } >/dev/null"
        "$program" sync "$step" "$step" "$step" | sed -n "s/^await.* = /${case/ /\\t}\t/p"
    done >"$out/memory.tsv"
}

host_true() {
    GPUFAST_KEEP=0 ab true "" -r 1000 -w 50 /bin/true
}

host_simulated() {
    local -x LD_LIBRARY_PATH=$build/sim SIM_INIT_MS=110 SIM_CONTEXT_MS=130 SIM_EXIT_MS=110
    local -x PATH=$build/sim:$PATH SIM_CARDS SIM_GLOBAL_LOCK
    for SIM_CARDS in 1 2 4 8; do
        for SIM_GLOBAL_LOCK in 0 1; do
            ab "simulated-$SIM_CARDS-$SIM_GLOBAL_LOCK" "" -r 3 --first-run --breakdown 0 -- static select-all sleep:300 launch
        done
    done
}

workloads=("$@")
kinds=host_
if nvidia-smi -L >/dev/null 2>&1; then kinds='gpu_|host_'; else echo "No GPU here." >&2; fi
[ $# != 0 ] || mapfile -t workloads < <(compgen -A function | sed -En "s/^($kinds)//p")
for workload in "${workloads[@]}"; do
    SECONDS=0
    "$(compgen -A function | grep -Ex "($kinds)$workload" || echo "no such workload: $workload")"
    echo "$workload: done in $SECONDS s"
done
