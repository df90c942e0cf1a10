# What the tests of kernels loaded ahead share.
# shellcheck shell=bash
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"
[ -x images ] || built images

# Leaves a standby that has brought the command's kernels into its context, and then empties the driver's log.
warm_kernels() { # IMAGES COMMAND...
    until_true try_warm_kernels "$@"
    : >calls
}

try_warm_kernels() {
    warm "${@:2}"
    sleep 0.4
    "${@:2}" 2>err >/dev/null && sleep 0.6 && has_parked && contains err "ahead: $1 of" && return
    false
}

in_kernels_batch() { in_batch < <(echo '. "$CASES/kernels.sh"' && cat); }
