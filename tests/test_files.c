/* Runs each tests/cases/GROUP/NAME.sh as the test NAME of the suite GROUP; see cases/lib.sh. */
#include "support.h"

#include "common/system/records.h"

#include <glob.h>
#include <stdlib.h>
#include <sys/wait.h>

enum { SKIPPED = 77 };

static glob_t files;

START_TEST(run_file)
{
    static char log[3000]; /* what Check's messages can hold */
    setenv("CASE", files.gl_pathv[_i], 1);
    int status =
        system("SIM_LOG=$PWD/calls bash \"$SOURCE/$CASE\" </dev/null >\"$PWD.log\" 2>&1; status=$?;"
               "grep -rs --include=calls VIOLATION >>\"$PWD.log\" && status=1;"
               "tail -c 2999 \"$PWD.log\" >.log; exit $status");
    file_start(".log", log, sizeof log);
    if (WEXITSTATUS(status) == SKIPPED)
        note_skip(files.gl_pathv[_i], strtok(log, "\n"));
    else
        ck_assert_msg(status == 0, "%s gave %d\n%s", files.gl_pathv[_i], WEXITSTATUS(status), log);
}
END_TEST

__attribute__((constructor)) static void add_files(void)
{
    glob("tests/cases/*/*.sh", 0, NULL, &files);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the runner keeps the names */
    for (int i = 0; i < (int)files.gl_pathc; i++) {
        const char *group = files.gl_pathv[i] + strlen("tests/cases/");
        const char *name = strchr(group, '/') + 1;
        add_test(strndup(group, (size_t)(name - group)),
                 strndup(name, strlen(name) - strlen(".sh")), &run_file, i, i + 1);
    }
}
