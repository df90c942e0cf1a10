/* Usage: in_many_groups COMMAND... Runs it with 2,000 groups, whose list is 22 KB long. */
#include <grp.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    static gid_t groups[2000];
    for (gid_t i = 0; i < 2000; i++)
        groups[i] = 1000000000 + i;
    return argc < 2 || setgroups(2000, groups) != 0 || execvp(argv[1], argv + 1);
}
