/* gpufast-helper: holds the descriptors that it was given until a pipe's other end closes. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    char *end = NULL;
    int lifeline = argc == 2 ? (int)strtol(argv[1], &end, 10) : -1;
    if (lifeline < 0 || *end) {
        fputs("gpufast-helper is started by libgpufast.so, not by hand\n", stderr);
        return 2;
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    char byte = 0;
    while (read(lifeline, &byte, 1) < 0 && errno == EINTR)
        continue;
    return 0;
}
