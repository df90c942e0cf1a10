#!/bin/bash
# Usage: soak-standbys.sh BUILD JOBS [gpu]. Sweeps under gpufast batch --level max, while launchers,
# runs, standbys, the server and the batch are killed at random. No job may run twice, hang, or be lost
# without a failing status, and no process may be left.
# shellcheck disable=SC2016,SC2317 # other shells call the functions, and expand their words
build=$(realpath "$1") jobs=$2
if [ "${3-}" = gpu ]; then
    program=$(find "$build/gpu" -name 'scenario-*-static' | sort -V | tail -n 1) longest_ms=600
else
    program=$build/sim/static longest_ms=60
    export LD_LIBRARY_PATH=$build/sim SIM_INIT_MS=2 SIM_CONTEXT_MS=5
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" && cp "$program" soaked || exit
export XDG_CACHE_HOME=$work build longest_ms

job() { # NUMBER
    local out
    out=$(GPUFAST_LOG=debug timeout -k 1 60 ./soaked launch "sh:echo $1 >>began" 2>&1)
    echo "$1 $? $(grep -c '^launch = 1$' <<<"$out") $(grep -c 'runs in a standby' <<<"$out")" >>ended
}

# In a session of its own, by which its processes are found.
sweep() { # FIRST_JOB LAST_JOB
    RANDOM=$1
    seq "$1" "$2" | "$build/gpufast" batch -q --level max -- xargs -P 4 -n 1 bash -c 'job "$0"' &
    until [ "$(wc -l <ended)" = "$2" ]; do
        sleep "$((1 + RANDOM % longest_ms))e-3"
        case $((RANDOM % 60)) in
        0) name=gpufast ;;
        1) name=gpufast-batch ;;
        ? | 1? | 2?) name=gpufast-standby ;;
        *) name=soaked ;;
        esac
        mapfile -t pids < <(pgrep -s 0 -x $name)
        [ ${#pids[@]} = 0 ] || kill -KILL "${pids[RANDOM % ${#pids[@]}]}"
    done
    for _ in {1..100}; do pgrep -s 0 -r D,R,S,T '^gpufast|^soaked' >left && sleep 0.1; done
    sed 's/^/FAIL: a process is left: /' left
}

export -f job sweep
touch began ended
for ((first = 1; first <= jobs; first += 100)); do
    setsid -w bash -c "sweep $first $((first + 99 < jobs ? first + 99 : jobs))" 2>/dev/null
done >failures
sort began | uniq -d | sed 's/^/FAIL: this job ran twice: /' >>failures
awk 'FILENAME == "began" { began[$1]; next }
    $2 != 0 && $2 != 137 { print "FAIL: job " $1 " hung or failed, with status " $2 }
    $2 == 0 && !($1 in began && $3 == 1) { print "FAIL: job " $1 " was lost" }' began ended >>failures
head -n 20 failures
echo "$jobs jobs in $SECONDS s: $(grep -c ' 1$' ended) in standbys, $(grep -c ' 137 ' ended) killed, $(wc -l <failures) failures"
[ ! -s failures ]
