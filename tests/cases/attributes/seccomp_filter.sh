#!/bin/bash
. "$(dirname "$0")/../lib.sh"

launcher_that <<'C'
struct { unsigned short length; void *code; } allow_all = {1, &(unsigned[]){0x06, 0x7fff0000}};
if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, 2, &allow_all)) return 1
C
with_misses seccomp_filter
