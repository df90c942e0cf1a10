# What the GPU tests share. Each test is a function that runs in the build's gpu folder.
# shellcheck shell=bash disable=SC2154 # run.sh sets the shim's path
passed=0 failed=0 skipped=0

verdict() { # STATUS NAME
    if [ "$1" = 0 ]; then passed=$((passed + 1)); else failed=$((failed + 1)); echo "FAIL: $2"; fi
}

skip() {
    skipped=$((skipped + 1))
    echo "SKIP: $1"
}

outcome() {
    timeout 120 "$@" 2>/dev/null
    echo "status $?"
}

# same [NAME=VALUE...] COMMAND...: it succeeds, and prints the same with the shim.
same() {
    local stock
    stock=$(outcome env "$@")
    diff <(echo "$stock") <(outcome env LD_PRELOAD="$shim" "$@") && [[ $stock == *"status 0" ]]
    verdict $? "$*"
}

# logs PATTERN [NAME=VALUE...] COMMAND...: the shim's summary matches.
logs() {
    local pattern=$1 log
    shift
    log=$(timeout 120 env LD_PRELOAD="$shim" GPUFAST_LOG=summary "$@" 2>&1)
    grep -q "$pattern" <<<"$log" || ! echo "$log"
    verdict $? "'$pattern' from $*"
}

# each_line FUNCTION: calls it for the input's lines, several at a time. It prints only failures.
each_line() {
    local lines failures
    lines=$(grep -Ev '^(#|$)')
    export -f "${1?}" outcome
    failures=$(xargs -d '\n' -P 4 -n 1 bash -c "$1 \"\$0\"" <<<"$lines")
    [ -z "$failures" ] || echo "$failures"
    local bad
    bad=$(grep -c '^FAIL' <<<"$failures")
    failed=$((failed + bad))
    passed=$((passed + $(wc -l <<<"$lines") - bad))
}
