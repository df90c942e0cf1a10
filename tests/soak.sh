#!/bin/bash
# Usage: soak.sh BUILD RUNS AT_ONCE [gpu]. Random scenarios and settings, with random kills and, on
# the simulated driver, injected faults. A run that is not killed must match the stock one.
# shellcheck disable=SC2086 # steps and variables split into words
build=$(realpath "$1") runs=$2 at_once=$3
scenarios=("set:0 launch" "select-all sleep:20 launch getdev" "set:0 exit:3" "set:0 fork:malloc launch"
    "set:0 hold:1 pin:1 use-at-exit" "set:0 launch reset set:0 event:2000" "set:0 streams:2 sync last"
    "set:0 thread:malloc driver-alloc" "set:0 busy:50000" "count")
settings=("" "" "" GPUFAST_EXIT={handoff,reset} GPUFAST_SYNC=adaptive GPUFAST_KEEP=1)
faults=("")
if [ "${4-}" = gpu ]; then
    program=$(find "$build/gpu" -name 'scenario-*-static' | sort -V | tail -n 1)
    longest_ms=900
    export CUDA_DEVICE_MAX_CONNECTIONS=2
else
    program=$build/sim/static longest_ms=120
    export LD_LIBRARY_PATH=$build/sim SIM_CARDS=3 SIM_INIT_MS=5 SIM_CONTEXT_MS=10 SIM_EXIT_MS=5
    faults+=("" "" cuInit:999 cuMemAlloc:2 cuLaunchKernel:719 cuEventQuery:999 cuMemGetInfo:999
        cuDevicePrimaryCtxRetain:2)
fi
settings+=(GPUFAST_EARLY=on GPUFAST_CARDS=all GPUFAST_LEVEL=fast GPUFAST_LEVEL=fast)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/cwd" && cd "$work/cwd" || exit
export LSB_JOBID=$work XDG_CACHE_HOME=$work # its own keeper and profiles
state_before=$(ls "/tmp/gpufast-$UID" 2>/dev/null)

outcome() { # FAULT COMMAND...: 137 is the status of a hang
    SIM_FAULT=$1 timeout -s KILL 60 "${@:2}" 2>&1
    echo "status $?"
}

# Leaves out a documented difference: a failed context shows at the first use, not in cudaSetDevice.
comparable() { # FAULT
    if [[ $1 == *Retain* ]]; then grep -Ev '^(set:|select-all|getdev)'; else cat; fi
}

one_run() { # SEED
    RANDOM=$1
    local s=$((RANDOM % ${#scenarios[@]})) f=$((RANDOM % ${#faults[@]})) got
    local setting=${settings[RANDOM % ${#settings[@]}]} signals=(KILL TERM INT) killer=()
    if ((RANDOM % 4 == 0)); then
        killer=(timeout --foreground --preserve-status -s "${signals[RANDOM % 3]}"
            "$((1 + RANDOM % longest_ms))e-3")
    fi
    got=$(outcome "${faults[f]}" "${killer[@]}" env LD_PRELOAD="$build/libgpufast.so" $setting \
        "$program" ${scenarios[s]})
    # The scenarios share a profile, so the one with streams may outgrow it, and is then warned.
    [[ ${scenarios[s]} != *streams:* ]] || got=$(grep -v '^gpufast.* has more streams than that' <<<"$got")
    if [ "$(comparable "${faults[f]}" <<<"$got")" = "$(<"../stock-$s-$f")" ]; then
        echo same
    elif [[ ${killer[*]} && $got == *"status $((128 + $(kill -l "${killer[4]}")))" ]]; then
        echo killed
    else
        echo "FAIL: seed $1: SIM_FAULT=${faults[f]} $setting ${scenarios[s]}: ${got//$'\n'/, }"
    fi
}

for s in "${!scenarios[@]}"; do
    for f in "${!faults[@]}"; do
        outcome "${faults[f]}" "$program" ${scenarios[s]} | comparable "${faults[f]}" >"../stock-$s-$f"
    done
done
for ((lane = 0; lane < at_once; lane++)); do
    for ((seed = lane; seed < runs; seed += at_once)); do one_run $seed; done >"../lane-$lane" 2>/dev/null &
done
wait

# shellcheck disable=SC2009 # pgrep refuses a pattern this long
leftovers() { ps -e -o comm=,pid=,stat= | grep -E "^(gpufast-|$(basename "$program" | cut -c-15) )"; }
for _ in {1..100}; do leftovers >/dev/null && sleep 0.1; done # a keeper's idle second
{
    cat ../lane-*
    leftovers | sed 's/^/FAIL: a process or a zombie is left: /'
    [ -z "$(ls -A)" ] && [ "$state_before" = "$(ls "/tmp/gpufast-$UID" 2>/dev/null)" ] ||
        echo "FAIL: a file is left"
} >../all
grep ^FAIL ../all | head -n 20
echo "$runs runs, $at_once at a time, in $SECONDS s: $(grep -c ^same ../all) as stock," \
    "$(grep -c ^killed ../all) killed, $(grep -c ^FAIL ../all) failures"
! grep -q ^FAIL ../all
