/* Usage: family warm|stay|setsid|setpgid|raw. Makes that call, starts a child and a grandchild,
 * writes their process IDs into the file `pids`, and waits. Each prints a line for SIGUSR1. */
#include "tests/cases/gpu.h"

static char line[] = "0\n";

static void tell(int number)
{
    (void)!write(STDOUT_FILENO, line, number ? 2 : 0);
}

int main(int argc, char **argv)
{
    use_card(0);
    if (argc < 2 || strcmp(argv[1], "warm") == 0)
        return 0;
    if ((strcmp(argv[1], "setsid") == 0 && setsid() < 0) ||
        (strcmp(argv[1], "setpgid") == 0 && setpgid(0, 0) < 0) ||
        (strcmp(argv[1], "raw") == 0 && syscall(SYS_setsid) < 0))
        return 1;
    signal(SIGUSR1, tell);
    int pids = open("pids.new", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    do
        dprintf(pids, "%d ", getpid());
    while (*line < '2' && fork() == 0 && ++*line);
    if (*line == '2')
        rename("pids.new", "pids");
    for (time_t began = time(NULL); time(NULL) < began + 60;)
        sleep(1);
}
