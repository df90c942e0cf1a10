/* The traps that an interposer meets. */
#include "support.h"

#include <stdlib.h>

TEST(a_process_without_a_gpu_finds_no_trace)
{
    struct result result = same("GPUFAST_LOG=debug GPUFAST_EXIT=bad GPUFAST_CARDS=all", "prober");
    assert_has(result.out, "heap 0\n");
    assert_has(result.out, "default cuMemAlloc_v2: found 0, error 1");
    assert_has(result.out, "neighbour 111\n0\n1\n");
    ck_assert_str_eq(result.err, "");
    ck_assert_str_eq(result.calls, "");
}

TEST(reading_the_settings_uses_no_heap)
{
    assert_has(same("GPUFAST_EARLY=on", "prober").out, "heap 0\n");
}

TEST(a_probe_finds_a_driver_that_is_there)
{
    struct result stock = run("LD_PRELOAD=libcuda.so.1 prober");
    assert_has(stock.out, "default cuMemAlloc_v2: found 1, error 0");
    ck_assert_str_eq(stock.out, run("LD_PRELOAD=$SHIM:libcuda.so.1 prober").out);
}

TEST(the_library_needs_only_the_c_library)
{
    const char *needed = run("readelf -d $SHIM | grep NEEDED | grep -Ev "
                             "'libc.so|libdl.so|libpthread.so|ld-linux'")
                             .out;
    ck_assert_str_eq(needed, "");
}

TEST(each_caller_reaches_its_own_private_runtime)
{
    setenv("GPUFAST_LOG", "summary", 1);
    struct result result = same("SIM_CONTEXT_MS=20", "host libmodule12.so libmodule13.so");
    ck_assert_str_eq(result.out, "runtime 12000: 0 0\n= 101\nruntime 13000: 0 0\n= 101\n");
    assert_has(result.err, "defer: applied");
}

TEST(a_runtime_called_through_its_handle_is_deferred)
{
    assert_has(same("GPUFAST_LOG=summary", "host libcudart.so.12").err, "defer: applied");
}

TABLE_TEST(cuda_first_used_in_a_constructor_does_not_deadlock, 2)
{
    setenv("GPUFAST_CARDS", _i ? "all" : "used", 1);
    struct result result =
        same("SIM_CONTEXT_MS=20 MODULE_EARLY=1", "timeout 20 host libmodule13.so");
    ck_assert_int_eq(result.status, 0);
}

TEST(cuda_used_before_the_shims_constructor_works)
{
    struct result result = run("MODULE_EARLY=1 LD_PRELOAD=$SHIM:libmodule13.so shared launch");
    ck_assert_str_eq(result.out, "runtime 13000: 0 0\nlaunch = 1\n");
}

TEST(cuda_used_in_a_destructor_under_dlclose_does_not_deadlock)
{
    struct result result = same("SIM_CONTEXT_MS=100", "timeout 20 static open:libplugin.so "
                                                      "putenv:PLUGIN_EARLY=1 set:0 sleep:20 close");
    assert_has(result.out, "under the loader's lock: 0");
}

TEST(a_later_interposer_is_chained_to)
{
    const char *out = run("LD_PRELOAD=$SHIM:libinterposer.so shared set:0 launch").out;
    ck_assert_str_eq(out, run("LD_PRELOAD=libinterposer.so shared set:0 launch").out);
    assert_has(out, "interposer: dlsym\ninterposer: cudaSetDevice gave 0\nset:0 = 0\nlaunch = 1");
    assert_has(run("LD_PRELOAD=$SHIM:libinterposer.so linked").out,
               "interposer: cuCtxSetCurrent\n 0 0\n");
}

TEST(an_earlier_dlsym_interposer_turns_deferral_off)
{
    struct result result = run("SIM_CONTEXT_MS=20 GPUFAST_CARDS=all "
                               "LD_PRELOAD=libinterposer.so:$SHIM static set:0 driver-alloc "
                               "open:libplugin.so plugin");
    assert_has(result.out, "driver-alloc = 0\nopen:libplugin.so = 1\nplugin = 0");
    assert_lacks(result.calls, " thread");
}

TEST(each_version_of_a_function_keeps_its_own_pointer)
{
    struct result result = run(SHIM "static set:0 sync reset retain:0 driver-reset:0");
    assert_has(result.calls, "cuCtxSynchronize 0");
    assert_has(result.calls, "cuDevicePrimaryCtxReset 0");
    assert_has(result.calls, "cuDevicePrimaryCtxReset_v2 0");
}

TEST(a_program_built_with_address_sanitizer_runs)
{
    assert_has(same("SIM_CONTEXT_MS=50", "setarch -R address-sanitized set:0 churn:9 launch").out,
               "launch = 1");
}

TEST(a_program_started_through_the_loader_runs)
{
    assert_has(same("", "$(ldd /bin/sh | grep -o '/[^ ]*/ld-linux[^ ]*') $BUILD/sim/static set:0 "
                        "launch")
                   .out,
               "launch = 1");
}

TEST(a_child_neither_waits_nor_ends_its_parents_contexts)
{
    struct result result = run("SIM_CONTEXT_MS=50 GPUFAST_EXIT=reset " LOGGED
                               "static set:0 under-way:1 fork:malloc launch");
    assert_has(result.out, "malloc = -3\nfork:malloc = 0\nlaunch = 1");
    ck_assert_int_eq(occurrences(result.calls, "Reset"), 1);
    ck_assert_int_eq(occurrences(result.err, "exit: "), 1);
}

TEST(the_drivers_own_variables_change_after_the_context)
{
    assert_has(run("SIM_CONTEXT_MS=200 GPUFAST_LOG=debug " SHIM "static set:0 putenv:CUDA_X=1").err,
               "a change of the environment waits");
}

TEST(a_child_inherits_changes_made_during_a_creation)
{
    assert_has(run("GONE=1 SIM_HOLD=1 " SHIM "static set:0 under-way:1 putenv:NEW=2 putenv:GONE "
                   "'sh:echo $NEW-$GONE-' let-go")
                   .out,
               "2--\n");
}
