/* Usage: run-tests BUILD [NAME], from the checkout. NAME is a test's, a file's as test_pool.c,
 * or that of a folder in tests/cases as exit/.
 */
#include "support.h"

#include "common/system/host.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* One row of a test. */
static struct job {
    const char *suite;
    const char *name;
    const TTest *const *test;
    int row;
} jobs[4096];
static int job_count;

/* Those in alone/ look at all of the node's processes, and those in timed/ compare times. */
enum kind { ALONE, TIMED, USUAL, KINDS };

/* The workers share it. */
static struct {
    _Atomic int next[KINDS];
    _Atomic int run;
    _Atomic int failed;
    _Atomic int skipped;
} * progress;

static char scratch[] = "/tmp/gpufast-tests-XXXXXX";

static void enter_empty_folder(void)
{
    char name[] = "XXXXXX";
    ck_assert(chdir(scratch) == 0 && mkdtemp(name) && chdir(name) == 0);
    setenv("LSB_JOBID", get_current_dir_name(), 1); /* so that each test has its own keeper */
    setenv("TMPDIR", get_current_dir_name(), 1);
    setenv("XDG_CACHE_HOME", get_current_dir_name(), 1);
}

void add_test(const char *file, const char *name, const TTest *const *test, int first_row, int rows)
{
    for (int row = first_row; row < rows && job_count < (int)COUNT_OF(jobs); row++)
        jobs[job_count++] =
            (struct job){*file_name(file) ? file_name(file) : file, name, test, row};
}

void note_skip(const char *test, const char *why)
{
    printf("SKIP: %s: %s\n", test, why);
    fflush(stdout);
    progress->skipped++;
}

static void run_job(const struct job *job)
{
    Suite *suite = suite_create(job->suite);
    TCase *tests = tcase_create(job->name);
    tcase_set_timeout(tests, 240);
    tcase_add_checked_fixture(tests, enter_empty_folder, NULL);
    tcase_add_loop_test(tests, *job->test, job->row, job->row + 1);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_SILENT);
    if (srunner_ntests_failed(runner)) {
        TestResult *failure = *srunner_failures(runner);
        printf("FAIL: %s, at %s:%d: %s\n", job->name, tr_lfile(failure), tr_lno(failure),
               tr_msg(failure));
        fflush(stdout);
        progress->failed++;
    }
    progress->run++;
    srunner_free(runner);
}

static enum kind kind_of(const struct job *job)
{
    return strcmp(job->suite, "alone/") == 0   ? ALONE
           : strcmp(job->suite, "timed/") == 0 ? TIMED
                                               : USUAL;
}

static void start_workers(long count, enum kind kind, const char *wanted)
{
    for (long worker = 0; worker < count; worker++) {
        if (fork() != 0)
            continue;
        for (int i = 0; (i = progress->next[kind]++) < job_count;)
            if (kind_of(&jobs[i]) == kind && (!wanted || strcmp(wanted, jobs[i].suite) == 0 ||
                                              strcmp(wanted, jobs[i].name) == 0))
                run_job(&jobs[i]);
        _exit(0);
    }
}

static bool await_worker(void)
{
    int status = 0;
    bool had_one = wait(&status) > 0;
    progress->failed += status != 0;
    return had_one;
}

/* Most of a test is waiting, so once the timed ones are done there are more workers than
 * processors. */
static void run_jobs(const char *wanted)
{
    long processors = sysconf(_SC_NPROCESSORS_ONLN) < 3 ? sysconf(_SC_NPROCESSORS_ONLN) : 3;
    start_workers(1, ALONE, wanted);
    await_worker();
    start_workers(1, TIMED, wanted);
    start_workers(processors, USUAL, wanted);
    await_worker();
    start_workers(2 * processors, USUAL, wanted);
    while (await_worker())
        continue;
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
    setenv("ORPHANS_ARE_REAPED", host_orphans_unsafe(false) ? "no" : "yes", 1);
    setenv("BUILD", build, 1);
    set_variable("SHIM", "%s/libgpufast.so", build, "");
    set_variable("LD_LIBRARY_PATH", "%s/sim", build, "");
    set_variable("PATH", "%s/sim:%s:%s", build, getenv("PATH"));

    for (int number = 1; number < NSIG; number++) /* a shell's background job ignores some */
        signal(number, SIG_DFL);
    progress =
        mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    run_jobs(argv[2]);
    int failed = progress->failed;
    int skipped = progress->skipped;
    int passed = progress->run - failed - skipped;
    printf("%d passed, %d failed, %d skipped\n", passed, failed, skipped);
    setenv("SCRATCH", scratch, 1);
    return system("rm -rf \"$SCRATCH\"") != 0 || failed != 0 || passed + skipped == 0;
}
