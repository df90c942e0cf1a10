#!/bin/bash
. "$(dirname "$0")/../lib.sh"

needs_handoff
program adopter <<'END'
int main(int count, char **words)
{
    char own[16];
    int status, ended = 0;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    sprintf(own, "%d", getpid());
    setenv("ADOPTER", own, 1);
    if (!fork())
        execvp(words[1], words + 1);
    while (wait(&status) > 0 && status == 0)
        ended++;
    return ended != 2;
}
END
for mode in auto:1 handoff:2; do
    run ./adopter env GPUFAST_EXIT="${mode%:*}" LD_PRELOAD="$SHIM" static set:0 launch \
        'finally:sh:h=$(pgrep -P $ADOPTER gpufast-helper); grep -cz ^$PPID$ /proc/$h/cmdline >told; readlink /proc/$h/fd/* /proc/$h/cwd' 7>lock
    status_is 0
    is told 1 # whose end it waits for
    counts out /dev/nvidiactl 1
    counts out /dev/nvidia-uvm "${mode#*:}"
    test "$(count out pipe:)" -le 1
    lacks out "$PWD"
    counts out /dev/null 1 # the lock that announces the teardown
done
