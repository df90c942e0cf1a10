/* With the module loaded, everything else on a node gets the shim too. */
#include "support.h"

#include <stdlib.h>

#define EVERY_SETTING "GPUFAST_EARLY=on GPUFAST_CARDS=all GPUFAST_SYNC=adaptive GPUFAST_LOG=debug"

static const char *const TOOLS[] = {
    "bash -c 'export A=1; unset A; x=$(echo a | tr a b); echo $x ${A-gone}'",
    "sh -c 'env -i B=2 env'",
    ("python3 -c 'import ctypes, os, ssl, subprocess; os.environ[\"A\"] = \"1\";"
     "print(subprocess.getoutput(\"echo $A\"), hasattr(ctypes.CDLL(None), \"cuMemAlloc_v2\"),"
     "hasattr(ctypes.CDLL(None), \"clFinish\"))'"),
    "sh -c 'echo \"int main(void) { return 0; }\" | gcc -flto -x c - && ./a.out && echo built'",
    "gdb -q -batch -ex 'python print(6 * 7)' /bin/true",
    "valgrind -q --error-exitcode=9 --leak-check=full /bin/echo checked",
};

TABLE_TEST(everyday_tools_work_as_before_in_silence, ROWS(TOOLS))
{
    struct result result = same(EVERY_SETTING, TOOLS[_i]);
    ck_assert_int_eq(result.status, 0);
    ck_assert_str_ne(result.out, "");
    assert_lacks(result.err, "gpufast");
    ck_assert_str_eq(result.calls, "");
}

static const char *const INSPECTORS[] = {"gdb -q -batch -ex run --args", "valgrind -q"};

TABLE_TEST(a_gpu_program_runs_under_a_debugger, ROWS(INSPECTORS))
{
    struct result result = run(LOGGED "%s static set:0 launch", INSPECTORS[_i]);
    assert_has(result.out, "set:0 = 0\nlaunch = 1\n");
    assert_has(result.err, "exit: skipped: a debugger");
    assert_lacks(result.err, "==");
}

static const char *const PRELOADS[] = {"$SHIM:libjemalloc.so.2", "libjemalloc.so.2:$SHIM",
                                       "$SHIM:$FAKETIME_LIBRARY", "$FAKETIME_LIBRARY:$SHIM"};

TABLE_TEST(other_preloads_work_in_either_order, ROWS(PRELOADS))
{
    struct result result = run(
        "FAKETIME_LIBRARY=$(echo /usr/lib/*/faketime/libfaketimeMT.so.1);"
        "export FAKETIME='2001-02-03 04:05:06' SIM_CONTEXT_MS=20 MALLOC_CONF=stats_print:true;"
        "for early in off on; do timeout 20 env GPUFAST_EARLY=$early GPUFAST_LOG=1 LD_PRELOAD=%s "
        "static set:0 churn:9 fork:sleep:1 launch 'sh:date +%%Y'; done",
        PRELOADS[_i]);
    ck_assert_int_eq(occurrences(result.out, "launch = 1\n"), 2);
    assert_has(result.err, "defer: applied");
    assert_has(_i < 2 ? result.err : result.out, _i < 2 ? "jemalloc statistics" : "\n2001\n");
}
