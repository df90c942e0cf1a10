#!/bin/bash
# Usage: run.sh BUILD [TEST...]. The tests that need a real card.
# shellcheck disable=SC2046,SC2086,SC2317 # steps split into words; tests are called by name
here=$(dirname "$(realpath "$0")")
build=$(realpath "$1")
shift
if ! nvidia-smi -L >/dev/null 2>&1; then
    echo "SKIP: the GPU tests need an NVIDIA card, and this machine has none"
    exit 0
fi
export shim=$build/libgpufast.so LD_LIBRARY_PATH=$build/gpu:$LD_LIBRARY_PATH
XDG_CACHE_HOME=$(mktemp -d)
trap 'rm -rf "$XDG_CACHE_HOME"' EXIT
export XDG_CACHE_HOME GPUFAST_KEEP=0
# shellcheck source=tests/gpu/lib.sh
. "$here/lib.sh"
cd "$build/gpu" || exit
newest=$(find . -name 'scenario-*-static' | sort -V | tail -n 1)

# Both linkings are held to the stock run of the static one.
compare_linkings() { # PROGRAM STEPS
    local stock linking
    read -r program steps <<<"$1"
    stock=$(outcome "$program-static" $steps)
    for linking in static shared; do
        diff <(echo "$stock") <(outcome env LD_PRELOAD="$shim" "$program-$linking" $steps) ||
            { echo "FAIL: $program-$linking $steps" && return; }
    done
}

test_scenarios() {
    local -x CUDA_DEVICE_MAX_CONNECTIONS=1 # halves the time that a context takes
    for version in [0-9]*.[0-9]; do
        local program=./scenario-$version
        local -x LD_LIBRARY_PATH=$PWD/$version:$LD_LIBRARY_PATH
        echo "runtime $version"
        each_line compare_linkings < <(sed "/^[a-z]/s|^|$program |" "$here"/{..,.}/scenarios.txt)
        logs "defer: applied" "$program-static" set:0 launch
        logs "defer: applied" "$program-shared" select-all launch
    done
}

compare_flags() { # VALUE FIRST_STEP
    local value=${1% *}
    diff <(grep -A2 "^flags:$value " stock-flags | tail -n 3) \
        <(LD_PRELOAD=$shim "$newest" "${1#* }" flags:$value getflags last | tail -n 3) ||
        echo "FAIL: flags $1"
}

test_flags() {
    export newest
    local -x CUDA_DEVICE_MAX_CONNECTIONS=1
    "$newest" $(printf 'flags:0x0 flags:%d getflags last ' {0..255}) >stock-flags
    each_line compare_flags < <(printf '%s\n' {0..255}" "{count,set:0})
}

test_mechanisms() {
    nvcc "$here/../../examples/minimal.cu" -o plain && logs "redirect: applied" ./plain
    logs "a helper took the cards" "$newest" set:0 launch
    logs "work is outstanding" "$newest" set:0 busy:300000
    logs "shared with another" "$newest" set:0 share
    logs "are pinned" "$newest" set:0 pin:512
    logs "of a card are this program's" "$newest" set:0 hold:8000
    logs "each card was reset" GPUFAST_EXIT=reset "$build/examples/minimal"
    logs "would free pinned" GPUFAST_EXIT=reset "$newest" set:0 managed-variable
    logs "a helper took the cards" ./linked
    logs "are pinned" ./resources host-memory
    logs "are pinned" ./resources host-pool
    logs "work is outstanding" ./resources green
    logs "shared with another" ./resources dma-buf
    logs "driver-alloc = -4" "$newest" set:0 launch finally:driver-alloc # so a reset comes last
    strip -o stripped "$build/examples/legacy" && logs "is stripped" ./stripped
    strip -o stripped "$newest"
    logs "in the background" GPUFAST_CARDS=all ./stripped count sleep:50 launch
    same GPUFAST_CARDS=all "$newest" select-all getflags launch
    same GPUFAST_CARDS=all ./linked
    same "$build/examples/api"
    for mode in auto reset handoff; do
        same GPUFAST_EXIT=$mode "$newest" set:0 hold:1 pin:1 use-at-exit
        same GPUFAST_EXIT=$mode "$newest" set:0 launch managed-variable finally:managed-variable
    done
}

test_early() {
    local -x GPUFAST_EARLY=on CUDA_DEVICE_MAX_CONNECTIONS=1
    logs "started before main" "$newest" sleep:300 set:0 launch
    for steps in "set:0 launch" "sleep:400 flags:4 getflags launch" "flags:2 getflags" "exit:0" \
        "sleep:40 exit:0" "sleep:150 exit:0" "sleep:130 open:libplugin.so set:0 plugin" \
        "churn:200 launch reset launch" "putenv:PLUGIN_EARLY=1 set:0 open:libplugin.so"; do
        same "$newest" $steps
    done
    same ./linked
    for steps in putenv:CUDA_{VISIBLE_DEVICES={0,,1,"$(nvidia-smi --query-gpu=uuid --format=csv,noheader -i 0)"},DEVICE_ORDER=PCI_BUS_ID}" count launch" \
        "sleep:400 fork:launch fork:set:0 fork:driver-alloc launch" "count state:0 retain:0 state:0 release:0 state:0" \
        "sleep:400 create launch" "sleep:400 hold:1 pin:1 use-at-exit finally:driver-alloc"; do
        same "$newest" $steps
    done
    same "GPUFAST_ONLY=python*" python3 "$here/frameworks.py" workers
}

# Each scenario runs with the profile of a plainer run, at `fast` and in a standby.
test_levels() {
    local stock steps words
    while read -r steps; do
        stock=$(outcome "$newest" $steps)
        rm -rf "$XDG_CACHE_HOME/gpufast"
        read -ra words <<<"$steps"
        diff <(echo "$stock" && echo "$stock") <(GPUFAST_KEEP='' "$build/gpufast" batch -q --level max -- bash -c "
            $(declare -f outcome); for _ in 1 2; do $newest ${words[*]/*/launch} >/dev/null; done
            outcome $newest $steps; GPUFAST_LEVEL=fast outcome $newest $steps")
        verdict $? "$steps"
    done < <(grep -hE '^[a-z].*(reset|fork|exit|exec|print|create|open|managed|graph|random)' "$here"/{..,.}/scenarios.txt)
    # The runtime learns of a reset through private tables, so a reset that was put off would fail this.
    same GPUFAST_LEVEL=fast "$newest" launch reset symbol flags:4 reset launch print reset
}

test_queues() {
    local way level
    for level in fast max; do
        for way in kernel value copy; do
            rm -rf "$XDG_CACHE_HOME/gpufast"
            diff <(printf 'released\n%.0s' {1..5}) <(GPUFAST_KEEP='' "$build/gpufast" batch -q --level $level --queues learned -- \
                sh -c "for way in none none $way $way $way; do ./handshake \$way; done" 2>/dev/null)
            verdict $? "a stream that waits is released by $way at $level"
        done
    done
}

# Another process fills the card, so cudaSetDevice must fail as it does in stock.
test_full_card() {
    local all level
    all=$(($("$newest" free-mib | cut -d' ' -f3) - 16))
    GPUFAST_LEVEL=fast LD_PRELOAD=$shim "$newest" set:0 launch >/dev/null
    sleep 0.5
    coproc "$newest" hold:$all "sh:echo full; read line"
    grep -qm1 full <&"${COPROC[0]}"
    for level in default fast; do
        same GPUFAST_LEVEL=$level "$newest" set:0 last
        logs "set:0 = -2" GPUFAST_LEVEL=$level "$newest" set:0
        same GPUFAST_LEVEL=$level "$newest" flags:4 last
    done
    logs "defer: skipped: the card is so full" "$newest" set:0
    echo >&"${COPROC[1]}"
    wait
}

compare_copies() { # ARGUMENTS
    local log
    log=$(mktemp -p "$XDG_CACHE_HOME")
    diff <(outcome ./copies $1) <(outcome sh -c "GPUFAST_COPIES=on GPUFAST_LOG=1 LD_PRELOAD=$shim ./copies $1 2>$log") &&
        grep -Eq "copies: (applied|skipped: a part of the host)" "$log" || echo "FAIL: copies $1"
}

test_copies() {
    each_line compare_copies < <(printf '%s\n' {1..6}" 40" "bad-host to-"{card,host})
}

# Runs that get their kernels from threads, and then from a standby, print what stock does.
test_kernels() {
    local job level
    for job in "./libraries blas" "./libraries fft" "$build/examples/product"; do
        for level in fast max; do
            rm -rf "$XDG_CACHE_HOME/gpufast"
            diff <(for _ in 1 2 3 4; do echo "${stock=$($job)}"; done) <(GPUFAST_KEEP='' "$build/gpufast" batch -q \
                --level $level --log summary -- sh -c "for _ in 1 2 3 4; do $job; sleep 0.3; done" 2>log) &&
                [[ $(<log) == *"kernels: applied"* || "$level $job" == fast*fft ]]
            verdict $? "$job has its kernels ahead at $level: $(grep kernels: log)"
        done
    done
}

test_pinned() {
    for level in default fast; do same GPUFAST_LEVEL=$level ./pinned; done
    logs "pinned: applied" ./pinned
    same ./deep_free
    logs "pinned: applied" ./deep_free
    same "$newest" set:0 pin:64 unpin pin:64 reset launch pin:64 use-at-exit
}

# A predecessor and a successor that each take 90% of the card, with 4 GiB pinned.
test_large_successor() {
    local most failures=0
    most=$(($("$newest" free-mib | cut -d' ' -f3) * 9 / 10))
    for _ in {0..50}; do
        [ "$(GPUFAST_LEVEL=fast GPUFAST_LOG=1 LD_PRELOAD=$shim "$newest" hold:$most pin:4096 2>&1 |
            grep -cE '^(hold|pin).* = 0$|a helper took all')" = 3 ] || failures=$((failures + 1))
    done
    echo "large successor: $failures failures in 50 trials, asking for $most MiB"
    verdict $failures "a successor waits for a large hand-off"
}

test_standbys() {
    local all
    all=$(($("$newest" free-mib | cut -d' ' -f3) - 16))
    GPUFAST_KEEP='' "$build/gpufast" batch --level max -- bash -c "for _ in {1..8}; do $newest launch; done; sleep 0.5
        $newest hold:$all launch" | grep -q "^hold.* = 0$"
    verdict $? "standbys step aside for a job that takes all of the card"

    # It is told what stock is told, to within a context's rounding, while its replacement waits.
    local told
    told=$(GPUFAST_KEEP='' "$build/gpufast" batch -q --level max --log summary -- bash -c "
        for _ in {1..3}; do $newest sync sleep:0 free-mib hold:1; done >/dev/null 2>&1
        for mib in 1 $all; do
            timeout 20 sh -c 'until $build/gpufast status --json | grep -q standbys.:.[1-9]; do sleep 0.05; done'
            $newest sync sleep:700 free-mib hold:\$mib
        done" 2>&1)
    [ "$(grep -c 'standby: applied' <<<"$told")" = 2 ] && [ "$(grep -c '^hold.* = 0$' <<<"$told")" = 2 ] &&
        [ "$(sed -n 's/^free-mib = //p' <<<"$told" | tail -n 1)" -gt $((all - 100)) ]
    verdict $? "a served job can allocate what it is told is free: $(grep -E 'free-mib|standby:|^hold' <<<"$told")"
}

test_keeper() {
    "$build/gpufast" keep --detach
    logs "a keeper was running" "$newest" set:0 launch
    "$build/gpufast" keep --stop
    logs "a keeper stays" GPUFAST_KEEP=1 "$newest" set:0 launch
    sleep 0.5
    "$build/gpufast" keep --status && sleep 1.5 && ! "$build/gpufast" keep --status
    verdict $? "a keeper ends when it is idle"
}

test_waits() {
    local -x CUDA_DEVICE_MAX_CONNECTIONS=2 GPUFAST_SYNC=adaptive
    local rests=(launch start:0 rests:wait start:0 rests:sync start:1 rests:sync rests:event:60000
        rests:{launch,per-thread}:60000 rests:copy:{to-card,unified,rows,per-thread,async})
    while read -r steps; do
        same "$newest" $steps
    done < <(sed -s -n '/^# Waits/,$p' "$here"/{..,.}/scenarios.txt | grep '^[a-z]')
    for GPUFAST_SYNC in adaptive block; do
        for program in scenario-*-static; do
            ! LD_PRELOAD=$shim "./$program" "${rests[@]}" | grep '^rests.* = 0'
            verdict $? "$program rests under $GPUFAST_SYNC"
        done
    done
    strip -o stripped "$newest"
    logs "getflags = 28" GPUFAST_SYNC=block "$newest" set:0 flags:17 getflags
    logs "getflags = 12" GPUFAST_SYNC=block ./stripped flags:1 launch reset launch getflags
    logs "getflags = 28" GPUFAST_SYNC=block "$newest" launch context-flags:16 getflags
    logs "getflags = 2$" GPUFAST_SYNC=block,0:yield "$newest" create:4 getflags
}

test_opencl() {
    [ -x opencl-linked ] || { skip "built without OpenCL" && return; }
    mkdir -p vendors && echo libnvidia-opencl.so.1 >vendors/nvidia.icd
    local -x OCL_ICD_VENDORS=$PWD/vendors OCL_ICD_FILENAMES=libnvidia-opencl.so.1
    same GPUFAST_SYNC=block ./opencl-linked
    same GPUFAST_SYNC=adaptive ./opencl-loaded 1
    logs "map napped" GPUFAST_SYNC=block ./opencl-loaded
}

test_mpi() {
    command -v mpicc >/dev/null || { skip "there is no MPI" && return; }
    local ways=(host ipc) launch="mpirun --allow-run-as-root --oversubscribe -n 3"
    nvcc -ccbin mpicc "$here/../../examples/halo.c" -o halo -lstdc++
    if ompi_info --parsable --all | grep -q 'mpi_built_with_cuda_support:value:true'; then
        ways+=(device)
    else
        skip "this MPI is not CUDA-aware"
    fi
    for way in "${ways[@]}"; do
        same GPUFAST_CARDS=rank bash -c "set -o pipefail; $launch ./halo $way | sort"
    done
    same GPUFAST_CARDS=rank GPUFAST_EARLY=on bash -c "set -o pipefail; $launch ./halo ipc | sort"
    logs "shared with another" $launch ./halo ipc
}

test_libraries() {
    same ./libraries blas
    same ./libraries fft
    same compute-sanitizer "$newest" set:0 flags:4 launch
    logs "sanitizer is attached" compute-sanitizer "$newest" set:0 launch
}

test_frameworks() {
    for name in torch cupy jax numba; do
        if python3 -c "import importlib.util as u; exit(not u.find_spec('$name'))"; then
            same python3 "$here/frameworks.py" $name
            same GPUFAST_EARLY=on "GPUFAST_ONLY=python*" python3 "$here/frameworks.py" $name
        else
            skip "$name is not installed"
        fi
    done
}

# PyTorch always loads NCCL. The shim must see its first use, from which on there is no limit.
test_nccl() {
    has_torch_and_cupy || return
    local nccl_job=(GPUFAST_LEVEL=fast GPUFAST_QUEUES=learned python3 "$here/frameworks.py" nccl)
    logs "profile: skipped" "${nccl_job[@]}"
    logs "queues: applied" "${nccl_job[@]}"
    logs "hardware queues.*may use NCCL" "${nccl_job[@]}" reduce
    logs "queues: skipped.*may use NCCL" "${nccl_job[@]}"
}

# The fourth run, which a standby serves after an edit, prints what stock does, on both streams.
compare_python() { # SCRIPT ARGUMENTS
    local folder script arguments
    folder=$(mktemp -d -p "$XDG_CACHE_HOME")
    read -r script arguments <<<"$1"
    cp "$script" "$folder/job.py"
    local job="python3 $folder/job.py $arguments 2>&1 | cat"
    diff <(bash -c "$job") <(GPUFAST_KEEP='' "$shim_folder/gpufast" batch -q --level max --report "$folder/records" -- \
        bash -c "for _ in 1 2 3; do $job >/dev/null; done; echo '# edited' >>$folder/job.py; $job") &&
        [ "$(cat "$folder"/records/*.jsonl | grep -c "its listed libraries were imported ahead")" -ge 2 ] || echo "FAIL: $1"
}

has_torch_and_cupy() {
    export PYTHONDONTWRITEBYTECODE='' PYTHONPYCACHEPREFIX=${PYTHONPYCACHEPREFIX-$XDG_CACHE_HOME/bytecode}
    python3 -c "import importlib.util as u; exit(not all(map(u.find_spec, ['torch', 'cupy'])))" ||
        ! skip "PyTorch or CuPy is not installed"
}

test_python() {
    has_torch_and_cupy || return
    local -x shim_folder=$build
    # By default JAX takes 75% of the card, so two at once leave no room for the jobs beside them.
    local -x XLA_PYTHON_CLIENT_MEM_FRACTION=.2
    each_line compare_python < <(printf '%s\n' "$here"/../../examples/python/*.py "$here/draws.py --seed")
}

# The rows of the table, with the versions that are installed here.
test_python_libraries() {
    has_torch_and_cupy || return
    GPUFAST_KEEP='' "$here/../libraries/check.py" "$build" python3
    verdict $? "the listed Python libraries act as stock"
}

test_draws() {
    has_torch_and_cupy || return
    local draws column
    draws=$(seq 58 | GPUFAST_KEEP='' "$build/gpufast" batch --level max -- xargs -P4 -n1 python3 "$here/draws.py" 2>log)
    grep -E "58 GPU processes ran, 5. of them served by standbys" log
    verdict $? "fifty unseeded runs are served: $(<log)"
    for column in {1..7}; do
        [ "$(cut -d' ' -f"$column" <<<"$draws" | sort -u | wc -l)" = 58 ]
        verdict $? "each run has its own draw in column $column"
    done
}

# What the predecessor holds: nothing, the most that `auto` hands off, and more than that.
test_successor() {
    local all held=(sync "hold:3300" "hold:3300 pin:256" "pin:256 streams:16") failures=0
    all=$(($("$newest" free-mib | cut -d' ' -f3) - 16))
    held+=("hold:$((all * 9 / 10)) pin:512")
    for trial in {0..49}; do
        cp "$newest" predecessor || failures=$((failures + 1))
        LD_PRELOAD=$shim ./predecessor set:0 ${held[trial % 5]} >/dev/null
        : >predecessor || { failures=$((failures + 1)) && echo "busy after: set:0 ${held[trial % 5]}"; }
        "$newest" hold:$all | grep -q '= 0$' || failures=$((failures + 1))
    done
    echo "successor: $failures failures in 50 trials, asking for $all MiB"
    verdict $failures "a successor takes all of the card"
}

# The shim's threads must not leave the kernel holding the program's address space (futex_table.h).
test_overwrite() {
    local -x CUDA_DEVICE_MAX_CONNECTIONS=1
    local steps busy
    "$build/gpufast" keep --detach
    for steps in {set:0,thread:sleep:0}" "{launch,pin:64,"hold:3300 pin:256","pin:600 unpin"}; do
        busy=0
        for _ in {1..20}; do
            rm -f overwritten && cp "$newest" overwritten
            LD_PRELOAD=$shim ./overwritten $steps >/dev/null && : >overwritten || busy=$((busy + 1))
        done
        verdict $busy "the file can be overwritten at once after $steps: $busy failures in 20"
    done
    "$build/gpufast" keep --stop
}

tests=("$@")
[ $# != 0 ] || mapfile -t tests < <(compgen -A function test_ | cut -c6-)
for group in "${tests[@]}"; do
    SECONDS=0
    "test_$group"
    echo "$group: done in $SECONDS s"
done
echo "$passed passed, $failed failed, $skipped skipped"
[ $failed = 0 ]
