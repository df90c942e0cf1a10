#include "support.h"

#include <stdlib.h>

#define EARLY "env SIM_INIT_MS=30 GPUFAST_EARLY=on " SHIM

static const char *const STARTED[] = {
    EARLY "static",
    EARLY "shared",
    EARLY "stripped",
    EARLY "sh -c 'static \"$@\"; true' sh",
};

TABLE_TEST(a_program_with_cuda_code_starts_before_its_first_call, ROWS(STARTED))
{
    struct result result = run("SIM_HOLD=1 %s under-way:1 churn:50 open:libneighbour.so let-go "
                               "flags:4 getflags launch",
                               STARTED[_i]);
    assert_has(result.out, "under-way:1 = 1\nchurn:50 = 0");
    assert_has(result.out, "getflags = 12\nlaunch = 1");
    ck_assert_int_eq(occurrences(result.calls, "made "), 1);
}

TEST(python_runs_while_its_context_is_made)
{
    struct result result =
        run("SIM_HOLD=1 GPUFAST_ONLY='python*' " EARLY "python3 -c 'import ctypes, os, time;"
            "driver = ctypes.CDLL(\"libcuda.so.1\"); time.sleep(0.2);"
            "os.unsetenv(\"__PYVENV_LAUNCHER__\"); import ssl;"
            "print(driver.sim_contexts_under_way(), \"under way\"); driver.sim_let_go()'");
    ck_assert_str_eq(result.out, "1 under way\n");
}

TEST(the_named_cards_start_and_no_other)
{
    struct result result =
        run("SIM_CARDS=3 GPUFAST_CARDS=2 " EARLY "static sleep:100 set:2 malloc");
    assert_has(result.out, "malloc = 2");
    ck_assert_int_eq(occurrences(result.calls, "made "), 1);
}

static const struct {
    const char *line;
    int starts;
} TARGETS[] = {
    {EARLY "sleep 0.1", 0},
    {EARLY "GPUFAST_ONLY='lmp*, sle?p ' sleep 0.1", 1},
    {EARLY "GPUFAST_ONLY='*' bash -c 'env timeout 9 sleep 0.1; true'", 1},
    {EARLY "GPUFAST_ONLY=other static sleep:100", 0},
    {EARLY "GPUFAST_SKIP=static static sleep:100", 0},
    {"gpufast run --early on -- sleep 0.1", 1},
    {"gpufast run --early on -- env sleep 0.1", 1},
    {"gpufast run --early on -- bash -c 'sleep 0.1; true'", 0},
    {EARLY "CUDA_INJECTION64_PATH=x static sleep:100", 0},
};

TABLE_TEST(only_the_meant_program_starts_early, ROWS(TARGETS))
{
    struct result result = run("%s", TARGETS[_i].line);
    ck_assert_int_eq(result.status, 0);
    ck_assert_int_eq(occurrences(result.calls, "made "), TARGETS[_i].starts);
}

static const char *const CHANGES[] = {"CUDA_VISIBLE_DEVICES=1", "CUDA_VISIBLE_DEVICES",
                                      "CUDA_DEVICE_ORDER=PCI_BUS_ID"};

TABLE_TEST(a_change_of_cards_fails_the_first_call, ROWS(CHANGES))
{
    struct result result = run("SIM_CARDS=2 CUDA_VISIBLE_DEVICES=0 " EARLY "static putenv:%s set:0 "
                               "malloc driver-alloc open:libplugin.so plugin",
                               CHANGES[_i]);
    assert_has(result.out, "set:0 = -3\nmalloc = -3\ndriver-alloc = -3\n");
    assert_has(result.out, "plugin = -3");
    assert_has(result.err, "the program changed CUDA_VISIBLE_DEVICES or");
    assert_has(result.err, "GPUFAST_EARLY=off");
    ck_assert_int_eq(occurrences(result.err, "\n"), 1);
}

TEST(the_same_value_or_a_later_change_is_harmless)
{
    assert_has(run("CUDA_VISIBLE_DEVICES=0 " EARLY "static putenv:CUDA_VISIBLE_DEVICES=0 count "
                   "putenv:CUDA_VISIBLE_DEVICES=5 launch")
                   .out,
               "launch = 1");
}

static const char *const SURVIVED[] = {
    "putenv:CUDA_VISIBLE_DEVICES=0 launch",
    "putenv:CUDA_DEVICE_ORDER=PCI_BUS_ID launch",
    "putenv:CUDA_VISIBLE_DEVICES= count set:0 driver-alloc",
    "putenv:CUDA_VISIBLE_DEVICES=1 launch",
    "fork:sleep:1 fork:launch fork:fork:launch launch fork:launch",
    "open:libplugin.so fork:create fork:set:0 fork:retain:0",
    "retain:0 state:0 count state:0 retain:0 state:0 release:0 state:0",
    "create launch state:0",
    "sleep:60 hold:1 pin:1 use-at-exit",
};

TABLE_TEST(ordinary_programs_survive_an_early_start, ROWS(SURVIVED))
{
    setenv("STEPS", SURVIVED[_i], 1);
    struct result result = same("SIM_INIT_MS=10 GPUFAST_EARLY=on", "static sleep:40 $STEPS");
    ck_assert_str_eq(result.err, "");
    assert_has(result.calls, "cuInit 0 thread");
}

TEST(pythons_forked_workers_can_use_cuda)
{
    run("echo 'import ctypes, multiprocessing as m\ndef use(_): return "
        "ctypes.CDLL(\"libcudart.so.13\").cudaSetDevice(0)\n"
        "if __name__ == \"__main__\":\n for way in \"fork\", \"forkserver\":\n"
        "  with m.get_context(way).Pool(2) as p: print(p.map(use, range(3)))' >pool.py");
    ck_assert_str_eq(same("GPUFAST_EARLY=on GPUFAST_ONLY='python*'", "python3 pool.py").out,
                     "[0, 0, 0]\n[0, 0, 0]\n");
}

TEST(a_program_that_makes_its_own_context_pays_for_one)
{
    compile("-o app -l:libcuda.so.1",
            "int main() { void *c; usleep(90000); return cuInit(0) || cuCtxCreate_v2(&c, 0, 0); }");
    ck_assert_int_eq(occurrences(run(EARLY "./app").calls, "made "), 1);
    /* Where nothing shows it beforehand, the guess is given up. */
    assert_has(run(EARLY "static sleep:90 create").calls, "destroyed 0");
}

TABLE_TEST(a_program_that_never_uses_cuda_ends_cleanly, 5)
{
    struct result result = run("SIM_CONTEXT_MS=30 " EARLY "static sleep:%d exit:4", _i * _i * 5);
    ck_assert_int_eq(result.status, 4);
    ck_assert_str_eq(result.err, "");
}

TEST(an_exit_during_the_drivers_start_makes_no_context)
{
    const char *calls = run(EARLY "SIM_INIT_MS=500 static sleep:100").calls;
    assert_has(calls, "cuInit 0 thread");
    assert_lacks(calls, "made ");
}

TEST(cuda_in_a_constructor_does_not_deadlock)
{
    assert_has(run("SIM_CONTEXT_MS=200 PLUGIN_EARLY=1 " EARLY
                   "timeout 20 static under-way:1 open:libplugin.so")
                   .out,
               "open:libplugin.so = 1");
    assert_has(run("SIM_CONTEXT_MS=200 MODULE_EARLY=1 " EARLY
                   "timeout 20 static under-way:1 open:libmodule13.so")
                   .out,
               "runtime 13000: 0 0\n");
    assert_has(run("SIM_CONTEXT_MS=50 MODULE_EARLY=1 GPUFAST_ONLY=host " EARLY
                   "timeout 20 host libmodule13.so")
                   .out,
               "runtime 13000: 0 0\n= 101");
}

TEST(a_program_linked_with_the_driver_starts_early)
{
    struct result result = run("SIM_CONTEXT_MS=20 GPUFAST_LOG=1 " EARLY "linked");
    assert_has(result.out, "3 0 0 0 0 0 0\n");
    assert_has(result.err, "early: applied");
}

TEST(without_a_driver_the_error_is_the_programs)
{
    struct result result =
        same("SIM_FAULT=cuInit:100 GPUFAST_EARLY=on", "static sleep:50 set:0 malloc");
    assert_has(result.out, "malloc = -100");
    assert_has(result.calls, "cuInit 0 thread");
}
