/* Usage: run-tests BUILD, from the checkout. CK_RUN_SUITE=test_exit.c runs one file's tests. */
#include "support.h"

#include "base.h"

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
}

void add_test(const char *file, const TTest *const *test, int rows)
{
    static const char *last_file;
    static TCase *tests;
    if (!runner)
        runner = srunner_create(NULL);
    if (!last_file || strcmp(file, last_file) != 0) {
        Suite *suite = suite_create(file_name(file));
        tests = tcase_create("all");
        tcase_set_timeout(tests, 120);
        tcase_add_checked_fixture(tests, enter_empty_folder, NULL);
        suite_add_tcase(suite, tests);
        srunner_add_suite(runner, suite);
        last_file = file;
    }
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
    const char *build = argc == 2 ? realpath(argv[1], NULL) : NULL;
    if (!build || !mkdtemp(scratch))
        return 2;
    clear_variables();
    setenv("SOURCE", get_current_dir_name(), 1);
    setenv("SIM_RETAIN_NEEDS_LOADER", "1", 1); /* harsher than the real driver */
    setenv("BUILD", build, 1);
    set_variable("SHIM", "%s/libgpufast.so", build, "");
    set_variable("LD_LIBRARY_PATH", "%s/sim", build, "");
    set_variable("PATH", "%s/sim:%s:%s", build, getenv("PATH"));

    srunner_run_all(runner, CK_ENV);
    setenv("SCRATCH", scratch, 1);
    return system("rm -rf \"$SCRATCH\"") != 0 || srunner_ntests_failed(runner) != 0;
}
