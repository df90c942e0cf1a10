/* Pinned memory from huge pages, and the exit of programs that hold much. */
#include "support.h"

#include "common/system/limits.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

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
}

/* The program's own pthread_create counts the threads that the shim starts. */
static const char PINS_SEVERAL_MAPPINGS[] =
    "#include <cuda.h>\n#include <dlfcn.h>\n int threads; enum { SIZE = 600 << 20 };"
    "int pthread_create(void *a, void *b, void *c, void *d) { threads++;"
    "  return ((int (*)())dlsym((void *)-1, \"pthread_create\"))(a, b, c, d); }"
    "int main() { CUcontext c; char *p; int left = 0;"
    "  cuInit(0); cuDevicePrimaryCtxRetain(&c, 0); cuCtxSetCurrent(c); cuMemHostAlloc(&p, SIZE, 0);"
    "  printf(\"fills %d\\n\", threads > 0); memset(p, 1, SIZE); threads = 0;"
    "  if (!fork()) _exit(++p[SIZE - 1]); wait(0); printf(\"shared %d\\n\", p[SIZE - 1]);"
    "  cuMemFreeHost(p); for (int at = 0; at < SIZE; at += 1 << 20) left += !msync(p + at, 1, 1);"
    "  printf(\"frees %d, left %d\\n\", threads > 0, left); }";

TEST(threads_fill_and_free_all_of_it_within_the_affinity)
{
    NEEDS_HUGE_PAGES();
    SKIP_UNLESS(limits_processors() > 1, "there is one processor");
    compile("-o app -rdynamic -l:libcuda.so.1", PINS_SEVERAL_MAPPINGS);
    ck_assert_str_eq(run(SHIM "./app").out, "fills 1\nshared 2\nfrees 1, left 0\n");
    ck_assert_str_eq(run("taskset 1 env " SHIM "./app").out,
                     "fills 0\nshared 2\nfrees 0, left 0\n");
}

/* 78 and 2 are PR_FUTEX_HASH and PR_FUTEX_HASH_GET_SLOTS. */
TEST(the_futex_table_has_its_full_size_before_any_thread)
{
    SKIP_UNLESS(prctl(78, 2L, 0L, 0L, 0L) >= 0, "the kernel has one futex table for all");
    compile("-o app -l:libcuda.so.1",
            "int main(int count, char **words) { if (count > 1) prctl(78, 1L, 2L, 0L, 0L);"
            "cuInit(0); printf(\"%d\", prctl(78, 2L, 0L, 0L, 0L)); }");
    ck_assert_int_ge(strtol(run(SHIM "./app").out, NULL, 10), 4L * limits_processors());
    ck_assert_str_eq(run(SHIM "./app sizes-it-itself").out, "2");
    ck_assert_str_eq(run("GPUFAST=off " SHIM "./app").out, "0");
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

/* How the library is opened, after the allocation, and where it looks for cuMemFreeHost. */
static const char *const LATE_FREES[][2] = {
    {"RTLD_LAZY|RTLD_DEEPBIND", "dlopen(DRIVER,2)"},
    {"RTLD_NOW|RTLD_DEEPBIND", "dlopen(DRIVER,2)"},
    {"RTLD_NOW|RTLD_DEEPBIND", "RTLD_DEFAULT"},
    {"RTLD_NOW", "RTLD_NEXT"},
};

#define PINS_AND(then)                                                                      \
    "#include <cuda.h>\n#include <dlfcn.h>\n int main() { CUcontext c; void *p; cuInit(0);" \
    "cuDevicePrimaryCtxRetain(&c, 0); cuCtxSetCurrent(c); cuMemHostAlloc(&p, 9 << 20, 0);"  \
    "printf(\"%d\", " then "); }"
#define FREES_AS(name)                                                              \
    "#include <dlfcn.h>\n#define DRIVER \"libcuda.so.1\"\n int " name "(void *p) {" \
    "return ((int (*)())dlsym(WHERE, \"cuMemFreeHost\"))(p); }"

TABLE_TEST(a_library_that_comes_later_can_free_it, ROWS(LATE_FREES))
{
    NEEDS_HUGE_PAGES();
    setenv("HOW", LATE_FREES[_i][0], 1);
    setenv("WHERE", LATE_FREES[_i][1], 1);
    compile("-DWHERE=$WHERE -shared -fPIC -o late.so -Wl,--no-as-needed -l:libcuda.so.1",
            FREES_AS("release"));
    compile("-DHOW=$HOW -o app -l:libcuda.so.1",
            PINS_AND("((int (*)())dlsym(dlopen(\"./late.so\", HOW), \"release\"))(p)"));
    struct result result = same("GPUFAST_LOG=1", "./app");
    assert_has(result.err, "pinned: applied");
    ck_assert_str_eq(result.out, "0");
}

TEST(it_is_the_drivers_memory_where_another_library_wraps_the_free)
{
    compile("-DWHERE=RTLD_NEXT -shared -fPIC -o wrap.so", FREES_AS("cuMemFreeHost"));
    compile("-o app ./wrap.so -l:libcuda.so.1", PINS_AND("cuMemFreeHost(p)"));
    ck_assert_str_eq(same("", "./app").out, "0");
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
