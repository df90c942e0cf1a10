/* Usage: old_kernel COMMAND... Runs it under a seccomp filter, with a /proc/PID/status that does
 * not count filters, as before Linux 5.9. It needs a mount namespace of its own. */
#include "tests/cases/gpu.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mount.h>

int main(int argc, char **argv)
{
    struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    if (argc < 2 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){1, &allow}) != 0)
        return 1;
    FILE *real = fopen("/proc/self/status", "re");
    FILE *copy = fopen("status", "we");
    for (char line[4096]; real && copy && fgets(line, sizeof line, real);)
        if (!strstr(line, "Seccomp_filters"))
            fputs(line, copy);
    return fflush(NULL) != 0 || mount("status", "/proc/self/status", NULL, MS_BIND, NULL) != 0 ||
           execvp(argv[1], argv + 1);
}
