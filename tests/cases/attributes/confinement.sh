#!/bin/bash
. "$(dirname "$0")/../lib.sh"

# Landlock shows in no file. Two launches in different domains look alike even to the server.
job_that 'puts(creat(argv[1], 0600) < 0 ? "denied" : "created")'
launcher_that <<'C'
unsigned long long handled = 1 << atoi(getenv("DENY")); /* 7 is making folders, 8 making files */
if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || syscall(446, syscall(444, &handled, sizeof handled, 0), 0)) return 1
C
mkdir gpufast
DENY=8 ./with true || skip "no Landlock"
in_batch <<'S'
for _ in 1 2 3; do DENY=7 ./with ./job free >/dev/null; done
until_true has_parked
DENY=8 missed confinement ./with ./job confined >said
equal "$(<said)" denied
S

# Launches in one domain get standbys of their own, beside those of launches that differ in nothing else.
in_batch <<'S'
export DENY=7
warm setpriv --no-new-privs ./job free
./with bash -c '. "$CASES/lib.sh"; for _ in 1 2 3; do ./job free; done
    is_served() { ./job free 2>err && contains err "standby: applied"; }
    for _ in {1..50}; do is_served && exit || sleep 0.05; done; fail "never served: $(<err)"' >/dev/null
S
