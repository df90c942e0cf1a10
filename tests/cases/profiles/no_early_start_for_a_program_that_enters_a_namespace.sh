#!/bin/bash
. "$(dirname "$0")/../lib.sh"

unshare --user true || skip "no user namespaces"
program job <<'C'
int main(int argc, char **argv)
{
    int failed = *argv[1] == 'u'   ? unshare(CLONE_NEWUSER)
                 : *argv[1] == 'r' ? syscall(SYS_unshare, CLONE_NEWUSER)
                                   : prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    read_input();
    use_card(0);
    return failed;
}
C
for way in unshare raw sandbox; do
    rm -rf gpufast
    for _ in 1 2; do fast SIM_INIT_MS=50 ./job $way; done
    has log "early: skipped: it enters a namespace"
done
