#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that
built old_kernel
unshare --mount ./old_kernel true || skip "this needs CAP_SYS_ADMIN"
old() { unshare --mount bash -c '. "$CASES/lib.sh"; "$@"' - "$@"; }
old in_batch <<<'warm ./job; missed ": uncounted_seccomp_filters" ./old_kernel ./job'

# As in a container, the batch cannot add a filter without no_new_privs.
mkdir bin && printf '#!/bin/sh\nexec setpriv --inh-caps +sys_admin setpriv --bounding-set -sys_admin %s "$@"\n' "$BUILD/gpufast" >bin/gpufast && chmod +x bin/gpufast
PATH=$PWD/bin:$PATH old in_batch <<<'warm ./old_kernel ./job; served ./old_kernel ./job'
