#!/bin/bash
# Usage: soak-standbys.sh BUILD JOBS [gpu]. Runs up to 200 programs under xargs -P8 and gpufast batch --level max,
# while launches, runs, standbys, waiters, templates and the server are killed and stopped at random. Each job
# says which program it was, and a quarter are Python scripts that begin on probation.
# The first half of the jobs share one server, whose memory must stay flat.
# shellcheck disable=SC2016,SC2317 # other shells call the functions, and expand their words
build=$(realpath "$1") jobs=$2 longest_ms=600
if [ "${3-}" != gpu ]; then
    export LD_LIBRARY_PATH=$build/sim SIM_INIT_MS=2 SIM_CONTEXT_MS=5
    longest_ms=60
fi
here=$(dirname "$(realpath "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
python=$(python3 -c 'import sys; print(sys.executable)')
for number in {100..299}; do
    sed "s/program-###/program-$number/" "$build/sim/soaked" >"program-$number" && chmod +x "program-$number"
    ((number % 4 != 1)) || { echo "#!$python" && echo "# $number" && cat "$here/soaked.py"; } >"program-$number"
done
mkdir site-packages && cp "$here/cases/gpu.py" site-packages
export PYTHONPATH=$work/site-packages GPUFAST_IMPORTS=gpu
cp program-100 neighbour
export XDG_CACHE_HOME=$work build longest_ms

# Two programs take turns for 50 jobs, and then the next two.
job() { # NUMBER
    local out program=program-$((100 + (2 * ($1 / 50) + $1 % 2) % 200))
    out=$(GPUFAST_LOG=debug timeout --foreground -k 1 60 "./$program" "$1" 2>&1)
    echo "$1 $? $program $([[ $out == *"runs in a standby"* ]] && echo served)" \
        "$([[ $out == *"took the job back"* ]] && echo back) $([[ $out == *held*held$'\n'* ]] && echo twice)" >>ended
}

# In a session of its own, by which its processes are found. A waiter has another, so it is found by its child.
sweep() { # FIRST_JOB LAST_JOB SERVER_MAY_DIE
    RANDOM=$1
    ./neighbour neighbour &
    local neighbour=$! pids signal pattern victim
    seq "$1" "$2" | "$build/gpufast" batch -q --level max -- xargs -P 8 -n 1 bash -c 'job "$0"' &
    until [ "$(wc -l <ended)" = "$2" ]; do
        sleep "$((1 + RANDOM % longest_ms))e-3"
        signal=$([ $((RANDOM % 2)) = 0 ] && echo KILL || echo STOP)
        case $((RANDOM % 60)) in
        0) pattern=gpufast signal=$([ "$3" ] && echo KILL || echo CONT) ;;
        1 | 2) pattern=gpufast-batch signal=$([ "$3" ] && echo "$signal" || echo STOP) ;;
        ?) pattern=gpufast-templat ;;
        1? | 2?) pattern=gpufast-standby ;;
        *) pattern='program-...' ;;
        esac
        mapfile -t pids < <(pgrep -s 0 -x "$pattern")
        [ ${#pids[@]} != 0 ] || continue
        victim=${pids[RANDOM % ${#pids[@]}]}
        if [[ $pattern = gpufast-standby && $((RANDOM % 4)) = 0 ]]; then
            victim=$(($(ps -o ppid= "$victim")))
            [ "$(ps -o comm= "$victim")" = gpufast-waiter ] || continue # an orphan's parent is not ours
        fi
        kill -"$signal" "$victim" && [ "$signal" = STOP ] &&
            sleep "$((RANDOM % longest_ms))e-3" && kill -CONT "$victim"
        [ "$3" ] || ps -o rss= "$(pgrep -s 0 -x gpufast-batch)" >>memory
    done
    kill -KILL $neighbour
    for _ in {1..100}; do pgrep -a -s 0 -r D,R,S,T '^gpufast|^program-' >left && sleep 0.1; done
    sed 's/^/FAIL: a process is left: /' left
}

export -f job sweep
touch began ended memory
{
    setsid -w bash -c "sweep 1 $((jobs / 2))"
    for ((first = jobs / 2 + 1; first <= jobs; first += 200)); do
        setsid -w bash -c "sweep $first $((first + 199 < jobs ? first + 199 : jobs)) yes"
    done
} 2>/dev/null >failures
awk 'FILENAME == "began" { if ($1 in ran) print "FAIL: job " $1 " ran twice"; ran[$1] = $2; next }
    $2 != 0 && $2 != 137 { print "FAIL: job " $1 " hung or failed, with status " $2 }
    /twice/ { print "FAIL: job " $1 " printed twice" }
    $2 == 0 && !($1 in ran) { print "FAIL: job " $1 " was lost" }
    $1 in ran && ran[$1] != $3 { print "FAIL: job " $1 " ran " ran[$1] " in the place of " $3 }' began ended >>failures
read -r early late < <(awk '$1 { each[++n] = $1 } END { print each[int(n / 2) + 1] + 0, each[n] + 0 }' memory)
[ "$late" -le $((early + 256)) ] || echo "FAIL: the server has grown" >>failures
head -n 20 failures
echo "$jobs jobs of $(cut -d' ' -f2 began | sort -u | wc -l) programs in $SECONDS s: $(grep -c served ended) in standbys," \
    "$(grep -c back ended) taken back, $(grep -c ' 137 ' ended) killed, $(wc -l <failures) failures; the server had $early KiB halfway and $late at its end"
[ ! -s failures ]
