#!/bin/bash
. "$(dirname "$0")/../lib.sh"

# One stream waits for a flag, which other work sets. The program gives up after 2 s.
program handshake <<'C'
int main(int argc, char **argv)
{
    static int flag, one = 1;
    int *where = &flag;
    void *waiter, *releaser, *parameters[] = {&where};
    use_card(0);
    cuStreamCreate(&waiter, 1), cuStreamCreate(&releaser, 1);
    if (*argv[1] == 'v')
        cuStreamWaitValue32_v2(waiter, where, 1, 0), cuStreamWriteValue32_v2(releaser, where, 1, 0);
    else if (*argv[1] != 'n')
        cuLaunchKernel((void *)1, 0, 1, 1, 1, 1, 1, 0, waiter, parameters, NULL);
    alarm(2);
    if (*argv[1] == 'k')
        cuLaunchKernel((void *)2, 0, 1, 1, 1, 1, 1, 0, releaser, parameters, NULL);
    if (*argv[1] == 'c')
        cuMemcpyHtoD_v2(where, &one, sizeof one);
    return cuStreamSynchronize(waiter);
}
C
for way in kernel value copy; do
    ! CUDA_DEVICE_MAX_CONNECTIONS=1 ./handshake $way || fail "the simulated driver shows no hang for $way"
    rm -rf gpufast
    for run in none none $way $way $way; do fast ./handshake "$run" || fail "$run hangs on the way to $way"; done
done
