#!/bin/bash
. "$(dirname "$0")/../lib.sh"

each_misses credentials <<'C'
prctl(PR_CAPBSET_DROP, 25 /* CAP_SYS_TIME */)
prctl(PR_SET_SECUREBITS, 4 /* SECBIT_NO_SETUID_FIXUP */)
setgroups(1, &(gid_t){77})
C
