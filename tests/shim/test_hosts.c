/* What any process may do, with a GPU or without: signals, small stacks, limits, another C library.
 */
#include "support.h"

#include <stdlib.h>

static const char *const MODES[] = {"", "GPUFAST=off GPUFAST_REPORT=r GPUFAST_EARLY=on",
                                    "GPUFAST_SKIP='*' GPUFAST_SYNC=block"};

TABLE_TEST(no_wrapper_waits_for_the_loader, ROWS(MODES))
{
    compile("-shared -fPIC -o libworker.so",
            "#include <pthread.h>\nvoid *work() { setenv(\"A\", \"1\", 1); putenv(\"B=2\"); "
            "unsetenv(\"A\"); close(0); clearenv(); }"
            "__attribute__((constructor)) void start() { pthread_t t; pthread_create(&t, 0, work, "
            "0); pthread_join(t, 0); }"
            "int plugin_use() { return 4; }");
    ck_assert_str_eq(same(MODES[_i], "timeout 20 host ./libworker.so").out, "= 4\n");
}

TABLE_TEST(setenv_keeps_dlerror_and_takes_null, ROWS(MODES))
{
    compile("-o app",
            "#include <dlfcn.h>\nint main() { dlopen(\"absent.so\", RTLD_NOW); char *message = "
            "dlerror();"
            "setenv(\"A\", \"1\", 1); putenv(\"B=2\"); unsetenv(\"A\"); puts(message);"
            "printf(\"%d %d %d %m\", setenv(0, \"\", 0), setenv(0, \"\", 1), unsetenv(0)); }");
    const char *out = same(MODES[_i], "./app").out;
    assert_has(out, "absent.so: cannot open");
    assert_has(out, "-1 -1 -1 Invalid argument");
}

TEST(many_changes_of_the_environment_wait_and_do_not_pile_up)
{
    struct result result =
        run("SIM_CONTEXT_MS=2000 GPUFAST_LOG=debug " SHIM "static set:0 churn:3000");
    assert_has(result.out, "churn:3000 = 0");
    assert_has(result.err, "a change of the environment waits");
}

TEST(a_musl_program_is_left_alone)
{
    SKIP_UNLESS(run("type musl-gcc").status == 0, "musl-tools is not installed");
    run("echo 'int main() { setenv(\"CUDA_A\", \"1\", 1); if (!fork()) _exit(0); void *dlopen(), "
        "*dlsym(), *self = dlopen(0, 1);"
        "printf(\"%%d %%d\", !dlsym(self, \"cuInit\"), dlclose(self)); return close(0); }' | "
        "musl-gcc -w -xc - -o app");
    struct result result = same("GPUFAST_EARLY=on GPUFAST_ONLY=app GPUFAST_LOG=debug", "./app");
    ck_assert_str_eq(result.out, "1 0");
    ck_assert_str_eq(result.err, "");
    assert_has(run("gpufast doctor ./app").out, "it uses musl");
}

TEST(exit_and_fork_in_a_signal_handler_never_hang)
{
    ck_assert_str_eq(run("$SOURCE/tests/signals.sh $BUILD 280").out,
                     "280 runs with a signal: 0 failures\n");
}

TEST(an_exit_from_a_handler_calls_no_driver_function_and_is_reported)
{
    struct result result =
        run("GPUFAST_REPORT=r " LOGGED "timeout 20 interrupted 2; cat r/* >a.json");
    assert_lacks(result.calls, "cuMemGetInfo");
    assert_json("a.json", ".mechanisms.exit.reason | test(\"signal handler\")");
}

TEST(an_allocation_that_fits_under_ulimit_still_fits)
{
    compile(
        "-o app -l:libcudart.so.13",
        "#include <stdlib.h>\nint main() { cudaSetDevice(0); usleep(50000);"
        "cudaDeviceSynchronize(); void *volatile memory = malloc(1920L << 20); return !memory; }");
    ck_assert_int_eq(same("ulimit -v 2000000;", "./app").status, 0);
}

TEST(the_shims_threads_have_small_stacks_and_are_joined)
{
    const char *out = run("ulimit -s 1000000; " SHIM "static set:0 sleep:100 malloc "
                          "'sh:awk \"/^VmData/ { print \\$2 < 50000 } /^Threads/ { print \\$2 }\" "
                          "/proc/$PPID/status'")
                          .out;
    assert_has(out, "malloc = 0\n1\n1\n");
}

TEST(a_program_with_large_thread_locals_gets_its_thread)
{
    compile("-o app -l:libcudart.so.13",
            "__thread char large[4 << 20]; int main() { return cudaSetDevice(large[0]); }");
    assert_has(same("GPUFAST_LOG=1", "./app").err, "defer: applied");
}

TABLE_TEST(hooks_and_the_exit_handler_fit_the_smallest_stack, 2)
{
    setenv("PROGRAM", _i ? "static" : "shared", 1);
    struct result result =
        same("SIM_LOG= GPUFAST_LOG=debug GPUFAST_REPORT=r GPUFAST_KEEP=1ms",
             "$PROGRAM small-stack:{set:0,churn:3,open:libplugin.so,pin:1,exit:9}");
    ck_assert_int_eq(result.status, 9);
}

TEST(a_closed_standard_descriptor_keeps_its_number)
{
    assert_has(same("SIM_OPENS=1 SIM_CONTEXT_MS=50", "static set:0 reopen:150").out,
               "reopen:150 = 0");
}

TABLE_TEST(an_error_of_set_flags_reaches_the_caller, 2)
{
    const char *out = same("SIM_CONTEXT_MS=50 SIM_FAULT=cuDevicePrimaryCtxSetFlags:708",
                           _i ? "static set:0 flags:4" : "shared flags:4")
                          .out;
    assert_has(out, "flags:4 = -708");
}
