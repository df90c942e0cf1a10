/* Runs each tests/cases/GROUP/NAME.sh as the test NAME of the suite GROUP; see cases/lib.sh. */
#include "support.h"

#include <glob.h>
#include <stdlib.h>

enum { SKIPPED = 77 };

static glob_t files;

START_TEST(run_file)
{
    setenv("CASE", files.gl_pathv[_i], 1);
    struct result result = run("bash \"$SOURCE/$CASE\"");
    if (result.status == SKIPPED)
        note_skip(files.gl_pathv[_i], strtok(result.out, "\n"));
    else
        ck_assert_msg(result.status == 0, "%s gave %d\n%.2500s%.1200s", files.gl_pathv[_i],
                      result.status, result.out, result.err);
}
END_TEST

__attribute__((constructor)) static void add_files(void)
{
    glob("tests/cases/*/*.sh", 0, NULL, &files);
    for (int i = 0; i < (int)files.gl_pathc; i++) {
        const char *group = files.gl_pathv[i] + strlen("tests/cases/");
        const char *name = strchr(group, '/') + 1;
        add_test(strndup(group, (size_t)(name - group)),
                 strndup(name, strlen(name) - strlen(".sh")), &run_file, i, i + 1);
    }
}
