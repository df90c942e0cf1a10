#!/bin/bash
. "$(dirname "$0")/../lib.sh"

job_that 'unsigned long getauxval(unsigned long); printf("%s %lx\n", getauxval(31), *(long *)getauxval(25))'
ln -s job alias
in_batch <<'S'
warm ./job
served ./alias >first && until_true has_parked && served ./alias >second
has first "./alias "
! cmp -s first second || fail "two runs have the same AT_RANDOM"
S
