/* Usage: run-tests BUILD [NAME], from the checkout. NAME is a test's, or a file's as test_exit.c.
 */
#include "support.h"

#include "common/base.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static SRunner *runner;
static char scratch[] = "/tmp/gpufast-tests-XXXXXX";

static void enter_empty_folder(void)
{
    char name[] = "XXXXXX";
    ck_assert(chdir(scratch) == 0 && mkdtemp(name) && chdir(name) == 0);
    setenv("LSB_JOBID", get_current_dir_name(), 1); /* so that each test has its own keeper */
    setenv("TMPDIR", get_current_dir_name(), 1);
    setenv("XDG_CACHE_HOME", get_current_dir_name(), 1);
}

void add_test(const char *file, const char *name, const TTest *const *test, int rows)
{
    static const char *last_file;
    static Suite *suite;
    if (!runner)
        runner = srunner_create(NULL);
    if (!last_file || strcmp(file, last_file) != 0) {
        suite = suite_create(file_name(file));
        srunner_add_suite(runner, suite);
        last_file = file;
    }
    TCase *tests = tcase_create(name);
    tcase_set_timeout(tests, 120);
    tcase_add_checked_fixture(tests, enter_empty_folder, NULL);
    suite_add_tcase(suite, tests);
    tcase_add_loop_test(tests, *test, 0, rows);
}

static void set_variable(const char *name, const char *format, const char *build, const char *rest)
{
    char value[8192];
    snprintf(value, sizeof value, format, build, build, rest);
    setenv(name, value, 1);
}

/* The tests must not depend on the user's settings, job or cards. */
static void clear_variables(void)
{
    for (char **entry = environ; *entry;) {
        if (starts_with(*entry, "GPUFAST") || starts_with(*entry, "SLURM_") ||
            starts_with(*entry, "CUDA_") || starts_with(*entry, "LD_PRELOAD=") ||
            starts_with(*entry, "XDG_RUNTIME_DIR="))
            unsetenv(strndupa(*entry, strcspn(*entry, "=")));
        else
            entry++;
    }
}

int main(int argc, char **argv)
{
    const char *build = argc >= 2 ? realpath(argv[1], NULL) : NULL;
    if (!build || !mkdtemp(scratch))
        return 2;
    clear_variables();
    setenv("SOURCE", get_current_dir_name(), 1);
    setenv("SIM_RETAIN_NEEDS_LOADER", "1", 1); /* harsher than the real driver */
    setenv("BUILD", build, 1);
    set_variable("SHIM", "%s/libgpufast.so", build, "");
    set_variable("LD_LIBRARY_PATH", "%s/sim", build, "");
    set_variable("PATH", "%s/sim:%s:%s", build, getenv("PATH"));

    const char *name = argv[2];
    bool is_file = name && strchr(name, '.');
    srunner_run(runner, is_file ? name : NULL, is_file ? NULL : name, CK_SILENT);
    TestResult **failures = srunner_failures(runner);
    int failed = srunner_ntests_failed(runner);
    for (int i = 0; i < failed; i++)
        printf("FAIL: %s, at %s:%d: %s\n", tr_tcname(failures[i]), tr_lfile(failures[i]),
               tr_lno(failures[i]), tr_msg(failures[i]));
    int skipped = chdir(scratch) == 0 ? occurrences(read_file("skips", NULL), "\n") : 0;
    int passed = srunner_ntests_run(runner) - failed - skipped;
    printf("%d passed, %d failed, %d skipped\n", passed, failed, skipped);
    setenv("SCRATCH", scratch, 1);
    return system("rm -rf \"$SCRATCH\"") != 0 || failed != 0 || passed + skipped == 0;
}
