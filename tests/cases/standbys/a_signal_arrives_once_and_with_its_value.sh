#!/bin/bash
. "$(dirname "$0")/../lib.sh"

program job <<'C'
int main(int argc, char **argv)
{
    sigset_t one;
    siginfo_t info;
    sigemptyset(&one), sigaddset(&one, SIGRTMIN), sigprocmask(SIG_BLOCK, &one, NULL);
    use_card(0);
    if (*argv[1] == 'w')
        return 0;
    touch("ready"), await_file("sent");
    while (sigtimedwait(&one, &info, &(struct timespec){0, 500000000}) > 0)
        printf("%d ", info.si_code == SI_QUEUE ? info.si_value.sival_int : 0);
}
C
launcher_that <<<'setpgid(0, 0)'
in_batch <<'S'
warm ./job warm
./with ./job stay >got 2>err &
until_true test -e ready && sleep 0.1
kill -s RTMIN -- -$! && sleep 0.2 && env kill -s RTMIN -q 42 $! && sleep 0.2 && kill -s RTMIN $! && touch sent && wait
has err "standby: applied"
equal "$(<got)" "0 42 0 "
S
