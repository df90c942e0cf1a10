#!/bin/bash
. "$(dirname "$0")/../lib.sh"

program job <<'C'
static void caught(int number) { _exit(7); }
int main(int argc, char **argv)
{
    use_card(0);
    if (*argv[1] == 'w')
        return 0;
    raise(SIGTSTP), signal(SIGTSTP, caught), touch("ready"), sleep(20);
}
C
launcher_that <<<'setpgid(0, 0), signal(SIGTSTP, SIG_DFL)'
in_batch <<'S'
warm ./job warm
./with ./job stop 2>err &
until_true state_is $! T
kill -CONT $!
until_true test -e ready
kill -TSTP $!
until_true is_gone $!
wait $! || status=$?
status_is 7
S
