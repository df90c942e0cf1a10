/* What the library leaves behind at exit:
 *   gpufast-helper EXIT_PIPE PID   holds the descriptors that it was given until the program is
 * gone gpufast-helper keep IDLE_MS TASK   is a keeper */
#include "helper/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PATIENCE_MS = 10000, LINGER_MS = 20 };

/* Reaped, or a zombie whose other threads have all ended. */
static bool is_gone(int status_file)
{
    char status[4096];
    ssize_t length = pread(status_file, status, sizeof status - 1, 0);
    if (length <= 0)
        return true;
    status[length] = '\0';
    return strstr(status, "\nState:\tZ") && strstr(status, "\nThreads:\t1\n");
}

int main(int argc, char **argv)
{
    if (argc == 4 && strcmp(argv[1], "keep") == 0) {
        setsid();
        return keeper_run(strtoll(argv[2], NULL, 10), (int)strtol(argv[3], NULL, 10));
    }
    if (argc != 3) {
        fputs("gpufast-helper is started by libgpufast.so, not by hand\n", stderr);
        return 2;
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    char path[64];
    snprintf(path, sizeof path, "/proc/%s/status", argv[2]);
    int status_file = open(path, O_RDONLY);

    char byte = 0;
    while (read((int)strtol(argv[1], NULL, 10), &byte, 1) < 0 && errno == EINTR)
        continue;
    /* The pipe closes early in the program's death. Its mappings of the driver go later, and if
     * this process had left by then, they would be the last close after all. */
    for (int ms = 0; ms < PATIENCE_MS && !is_gone(status_file); ms++)
        usleep(1000);
    /* A successor that starts now finds the card registered. One that meets the teardown instead
     * waits for all of it, and then registers the card anew. */
    usleep(LINGER_MS * 1000);
    return 0;
}
