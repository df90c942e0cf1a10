/* Pinned memory from huge pages, and the exit of programs that hold much. */
#include "support.h"

#include "common/system/limits.h"

#include <stdio.h>
#include <stdlib.h>

#define NEEDS_HUGE_PAGES()                                                                      \
    SKIP_UNLESS(run("uname -r | grep -Eq '^([6-9]|[1-9][0-9])\\.[1-9]' && grep -qv '\\[never' " \
                    "/sys/kernel/mm/transparent_hugepage/enabled")                              \
                        .status == 0,                                                           \
                "the kernel has no MADV_COLLAPSE")

TEST(a_large_allocation_is_huge_pages_on_threads)
{
    NEEDS_HUGE_PAGES();
    struct result result = run(
        LOGGED
        "static pin:64 'sh:grep -h ShmemPmdMapped /proc/$PPID/smaps_rollup | tr -d \" \"' unpin");
    assert_has(result.out, "ShmemPmdMapped:");
    assert_lacks(result.out, "ShmemPmdMapped:0kB");
    assert_has(result.calls, "cuMemHostUnregister");
    assert_lacks(result.calls, "cuMemHostAlloc");
    assert_lacks(run("taskset 1 env " SHIM "static pin:64").calls, " thread");
}

static const char *const USES[] = {
    "printf(\"%d %d\", cuMemFreeHost(p), cuMemFreeHost(p));",
    "printf(\"%d %d\", cuMemFreeHost(p + 4096), cuMemHostUnregister(p));",
    "printf(\"%d\", cuMemHostRegister(p + 4096, 64, 0));",
    "if (!fork()) _exit(++*p); wait(0); printf(\"%d\", *p);",
    "cuDevicePrimaryCtxReset(0); printf(\"%d\", msync(p, 1, 1));",
    "printf(\"%d\", cuDevicePrimaryCtxRelease(0)); printf(\"%d\", msync(p, 1, 1));",
    "printf(\"%d\", cuMemHostAlloc(&p, 1L << 50, 0));",
};

TABLE_TEST(a_program_cannot_tell, ROWS(USES))
{
    NEEDS_HUGE_PAGES();
    char *source = NULL;
    ck_assert_int_gt(asprintf(&source,
                              "#include <cuda.h>\nint main() { CUcontext c; char *p; cuInit(0); "
                              "cuDevicePrimaryCtxRetain(&c, 0);"
                              "cuCtxSetCurrent(c); cuMemHostAlloc(&p, 9 << 20, 1); %s }",
                              USES[_i]),
                     0);
    compile("-o app -l:libcuda.so.1", source);
    assert_has(same("GPUFAST_LEVEL=fast GPUFAST_LOG=1", "./app").err, "pinned: applied");
}

static const char *const LEFT_TO_DRIVER[][2] = {
    {"GPUFAST_PINNED=off", "pin:64"},
    {"", "pin:7"},
    {"", "open-deep:libplugin.so pin:64"},
    {"SIM_FAULT=cuMemHostRegister:2", "pin:64"},
    {"", "pin:9000000"}, /* more than the machine has */
};

TABLE_TEST(the_drivers_own_call_runs_otherwise, ROWS(LEFT_TO_DRIVER))
{
    setenv("STEPS", LEFT_TO_DRIVER[_i][1], 1);
    assert_has(same(LEFT_TO_DRIVER[_i][0], "static $STEPS").calls, "cuMemHostAlloc");
}

TEST(the_tightest_cgroup_above_the_process_counts)
{
    run("mkdir -p 2/a/b 1/{cpu,memory}/a; echo 0::/a/b >in2; printf "
        "'3:cpuset:/x\\n2:cpu,cpuacct:/a\\n1:memory:/a\\n0::/\\n' >in1;"
        "cd 2/a; echo 'max 100' >b/cpu.max; echo '250 100' >cpu.max; echo max >b/memory.max; echo "
        "900 >memory.max;"
        "echo 500 >memory.current; printf 'anon 1\\ninactive_file 200\\n' >memory.stat;"
        "cd ../../1; echo 400 >cpu/a/cpu.cfs_quota_us; echo 100 >cpu/a/cpu.cfs_period_us; echo -1 "
        ">cpu/cpu.cfs_quota_us;"
        "echo 700 >memory/a/memory.limit_in_bytes; echo 800 >memory/a/memory.usage_in_bytes");
    ck_assert_uint_eq(cgroup_processors("in2", "2"), 2);
    ck_assert_uint_eq(cgroup_memory_left("in2", "2"), 600);
    ck_assert_uint_eq(cgroup_processors("in1", "1"), 4);
    ck_assert_uint_eq(cgroup_memory_left("in1", "1"), 0);
    ck_assert_uint_eq(cgroup_memory_left("absent", "2"), UINT64_MAX);
}

static const char *const EXITS[][3] = {
    {"SIM_OTHERS_MIB=9000", "launch", "exit: applied"},
    {"SIM_OTHERS_MIB=9000", "hold:5000", "exit: skipped: over 4 GiB"},
    {"SIM_OTHERS_MIB=14000", "hold:2000", "exit: skipped: the card is so full"},
    {"GPUFAST_LEVEL=fast", "hold:15000 pin:300", "exit: applied: a helper took all"},
    {"GPUFAST_LEVEL=fast GPUFAST_EXIT=auto", "hold:15000", "exit: skipped: over 4 GiB"},
};

TABLE_TEST(the_hand_off_depends_on_what_this_process_holds, ROWS(EXITS))
{
    NEEDS_HANDOFF();
    assert_has(run("%s " LOGGED "static %s", EXITS[_i][0], EXITS[_i][1]).err, EXITS[_i][2]);
}

/* The predecessor's helper is held up, so that the successor is sure to meet it. */
TABLE_TEST(a_successor_waits_for_the_helper, 2)
{
    NEEDS_HANDOFF();
    struct result result =
        run("mkdir -p dev; export SIM_CARD_FILE=$PWD/dev/nvidia0 GPUFAST_LEVEL=fast; setsid -w "
            "bash -c '" SHIM "static hold:15000 \"finally:sh:pkill -STOP -s 0 gpufast-helper\"; "
            "(sleep 1; pkill -CONT -s 0 gpufast-helper) &"
            "GPUFAST_LOG=debug " SHIM "static %s; wait'",
            _i ? "free-mib" : "hold:15000 last");
    assert_has(result.err, "waits for gpufast-helper");
    assert_has(result.out, _i ? "free-mib = 15884" : "hold:15000 = 0\nlast = 0");
}
