/* What the library leaves behind at exit:
 *
 *   gpufast-helper EXIT_PIPE PID [KEEPING]   holds the descriptors that it was given until the
 *                                            program is gone, and with KEEPING stays as the keeper
 *   gpufast-helper keep KEEPING              is a keeper
 *
 * KEEPING is IDLE_MS LEADER COLD_START_NS. An IDLE_MS of 0 says that there is a keeper already. */
#include "helper/keeper.h"

#include "common/system/teardown.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { TIMEOUT_MS = 10000, LINGER_MS = 20 };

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

static struct keeping keeping_in(char **words, bool holds_teardown)
{
    return (struct keeping){strtoll(words[0], NULL, 10), (int)strtol(words[1], NULL, 10),
                            words[2] ? strtoll(words[2], NULL, 10) : 0, holds_teardown};
}

int main(int argc, char **argv)
{
    if (argc >= 4 && strcmp(argv[1], "keep") == 0) {
        setsid();
        prctl(PR_SET_NAME, "gpufast-keeper");
        return keeper_run(keeping_in(argv + 2, false));
    }
    if (argc != 3 && argc != 6) {
        fputs("gpufast-helper is started by libgpufast.so, not by hand\n", stderr);
        return 2;
    }
    sigprocmask(SIG_SETMASK, &(sigset_t){0}, NULL);
    char path[64];
    snprintf(path, sizeof path, "/proc/%s/status", argv[2]);
    int status_file = open(path, O_RDONLY);

    char byte = 0;
    while (read((int)strtol(argv[1], NULL, 10), &byte, 1) < 0 && errno == EINTR)
        continue;
    /* The pipe closes early in the program's death. Its mappings of the driver go later, and if
     * this process had left by then, they would be the last close after all. */
    for (int ms = 0; ms < TIMEOUT_MS && !is_gone(status_file); ms++)
        usleep(1000);
    int status = 0;
    if (argc == 6 && keeping_in(argv + 3, true).idle_ms)
        status = keeper_run(keeping_in(argv + 3, true));
    /* A successor that starts now finds the card registered. One that meets the teardown instead
     * waits for all of it, and then registers the card anew. */
    if (argc == 3)
        usleep(LINGER_MS * 1000);
    teardown_finish();
    return status;
}
