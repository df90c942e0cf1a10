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
    logs "of a card are in use" "$newest" set:0 hold:8000
    logs "each card was reset" GPUFAST_EXIT=reset "$build/examples/minimal"
    logs "would free pinned" GPUFAST_EXIT=reset "$newest" set:0 managed-variable
    logs "a helper took the cards" ./linked
    strip -o stripped "$build/examples/legacy" && logs "is stripped" ./stripped
    logs "in the background" GPUFAST_CARDS=all ./stripped
    same GPUFAST_CARDS=all "$newest" select-all getflags launch
    same GPUFAST_CARDS=all ./linked
    same "$build/examples/api"
    for mode in auto reset handoff; do
        same GPUFAST_EXIT=$mode "$newest" set:0 hold:1 pin:1 use-at-exit
        same GPUFAST_EXIT=$mode "$newest" set:0 launch managed-variable finally:managed-variable
    done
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
        else
            skip "$name is not installed"
        fi
    done
}

# What the predecessor holds: nothing, the most that `auto` hands off, and more than that.
test_successor() {
    local all holdings=("" "hold:3300" "hold:3300 pin:256" "pin:256 streams:16") failures=0
    all=$(($("$newest" free-mib | cut -d' ' -f3) - 16))
    holdings+=("hold:$((all * 9 / 10)) pin:512")
    for trial in {0..49}; do
        cp "$newest" predecessor || failures=$((failures + 1))
        LD_PRELOAD=$shim ./predecessor set:0 ${holdings[trial % 5]} >/dev/null
        : >predecessor || failures=$((failures + 1))
        "$newest" hold:$all | grep -q '= 0$' || failures=$((failures + 1))
    done
    echo "successor: $failures failures in 50 trials, asking for $all MiB"
    verdict $failures "a successor takes all of the card"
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
