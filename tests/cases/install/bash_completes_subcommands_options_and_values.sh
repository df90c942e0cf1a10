#!/bin/bash
# shellcheck source=/dev/null disable=SC2034
. "$(dirname "$0")/../lib.sh"

. <(gpufast completions bash)
completed() { set +eu && COMP_WORDS=(gpufast "$@") COMP_CWORD=$# && _gpufast gpufast; echo "${COMPREPLY[*]}"; }

equal "$(completed tu)" tune
equal "$(completed sh)" shell
equal "$(completed ab --export-j)" --export-json
equal "$(completed status --rel)" --release
equal "$(completed run --sync ad)" adaptive
