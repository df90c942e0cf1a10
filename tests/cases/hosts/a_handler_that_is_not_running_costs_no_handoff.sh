#!/bin/bash
. "$(dirname "$0")/../lib.sh"

[ "$(uname -m)" = x86_64 ] || skip "the stack is searched on x86-64 only"
program job <<'C'
static void leave(int number)
{
    sysv_signal(number, leave);
    exit(0);
}
int main(int argc, char **argv)
{
    sigset_t one;
    sysv_signal(SIGINT, leave);
    use_card(0);
    sigemptyset(&one), sigaddset(&one, SIGINT);
    if (*argv[1] == 'b')
        sigprocmask(SIG_BLOCK, &one, NULL);
    return *argv[1] == 'r' && raise(SIGINT);
}
C
for way in plain blocked; do fast ./job $way && lacks log "from a signal handler"; done
fast ./job raise
has log "from a signal handler"
