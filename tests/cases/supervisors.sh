# What the tests of supervisors share. Each starts tests/programs/family.c in a standby, and stops it in some way.
# shellcheck shell=bash
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"
[ -x family ] || built family

prepare() { rm -rf pids gpufast/*.profile && warm ./family warm; }

# Leaves the process IDs of the run, its child and its grandchild.
await_family() {
    until_true test -e pids
    read -r run child grandchild <pids || true
    [ -n "$(in_batch_named gpufast-witness)" ] || fail "it was not served"
}

start_family() { # WAY
    prepare
    ./family "$1" >>heard &
    # shellcheck disable=SC2034 # the tests use it
    launch=$!
    await_family
}

has_ended() { for pid; do is_gone "$pid" || state_is "$pid" Z || return; done; }
all_end() { until_true has_ended "$run" "$child" "$grandchild"; }
descendants() { for each in $(pgrep -P "$1"); do descendants "$each" && echo "$each"; done; }
heard() { until_true eval "[ \$(wc -l <heard) -ge $(wc -w <<<"$1") ]" && sleep 0.3 && equal "$(sort heard | xargs)" "$1" && : >heard; }
in_supervised_batch() { in_batch < <(echo '. "$CASES/supervisors.sh"' && cat); }
