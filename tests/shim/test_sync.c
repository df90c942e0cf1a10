#include "support.h"

#include <stdlib.h>

#define ADAPTIVE "GPUFAST_SYNC=adaptive"

/* Variables, steps, and what the last step gives. A context's flags read back with bit 3. */
static const char *const FLAGS[][3] = {
    {"GPUFAST_SYNC=block", "static set:0 getflags", "getflags = 12\n"},
    {"GPUFAST_SYNC=spin", "static set:0 flags:20 getflags", "getflags = 25\n"},
    {"GPUFAST_SYNC=yield", "shared set:0 malloc flags:20 getflags", "getflags = 26\n"},
    {"GPUFAST_SYNC=block", "static set:0 launch reset launch getflags", "getflags = 12\n"},
    {"GPUFAST_SYNC=block", "static retain:0 count retain:0 release:0 retain:0 state:0", "= 1004\n"},
    {"GPUFAST_SYNC=block", "stripped flags:1 launch getflags", "getflags = 12\n"},
    {"GPUFAST_SYNC=block", "static create:17 getflags", "getflags = 28\n"},
    {"GPUFAST_SYNC=block", "static launch context-flags:16 getflags", "getflags = 28\n"},
    {"GPUFAST_SYNC=block", "static create:3", "create:3 = -1\n"},
    {"GPUFAST_SYNC=block", "static count state:0", "state:0 = 0\n"},
    {"GPUFAST_SYNC=block SIM_RUNTIME=11080", "shared set:0 flags:1 state:0", "state:0 = 4\n"},
    {"GPUFAST_SYNC=block GPUFAST_EARLY=on", "static flags:17 launch getflags", "getflags = 28\n"},
    {"GPUFAST_SYNC=block,1:spin", "static set:1 getflags", "getflags = 9\n"},
    {"GPUFAST_SYNC=block,1:spin", "static set:2 getflags", "getflags = 12\n"},
    {"GPUFAST_SYNC=' 0-1 : Yield'", "static set:2 flags:4 getflags", "getflags = 12\n"},
    {"GPUFAST_SYNC=1:block CUDA_VISIBLE_DEVICES=2,0", "static set:1 getflags", "getflags = 12\n"},
};

TABLE_TEST(the_policy_overrules_the_schedule_and_nothing_else, ROWS(FLAGS))
{
    struct result result = run("SIM_CARDS=3 %s " SHIM "%s", FLAGS[_i][0], FLAGS[_i][1]);
    assert_has(result.out, FLAGS[_i][2]);
    ck_assert_str_eq(result.err, "");
}

static const char *const BAD[] = {"fast",    "1",       "1:",      "block,spin",
                                  "64:spin", "-1:spin", "1:spin:2"};

TABLE_TEST(a_bad_policy_is_named_and_changes_nothing, ROWS(BAD))
{
    setenv("GPUFAST_SYNC", BAD[_i], 1);
    assert_has(same("", "static set:0 getflags").err, "GPUFAST_SYNC takes app, spin");
}

TEST(a_card_that_is_not_there_gets_a_warning)
{
    assert_has(same("GPUFAST_SYNC=3:block", "static launch").err, "names card 3, but the program");
}

TEST(events_follow_the_policy)
{
    assert_has(run("GPUFAST_SYNC=block " SHIM "static event:60000").calls, "slept");
    assert_has(run("GPUFAST_SYNC=yield " SHIM "static event:60000").calls, "spun");
}

TEST(the_default_adds_no_call_to_a_wait)
{
    const char *calls = run("GPUFAST_EXIT=driver " SHIM "static launch:9000 event:9000 sync").calls;
    assert_lacks(calls, "Query");
    assert_lacks(calls, "SetFlags");
}

static const char *const WAITS[] = {
    "start:0 wait",
    "start:1 wait",
    "start:0 sync",
    "start:1 sync",
    "event:60000",
    "per-thread:60000",
    "launch:60000",
    "copy:to-card",
    "copy:unified",
    "copy:rows",
    "copy:per-thread",
    "copy:async",
    "set:1 start:0 set:0 wait",
    "capture:getdev start:0 wait",
};

/* The simulated driver logs "spun" when it is left with anything to wait for. */
TABLE_TEST(adaptive_leaves_the_driver_nothing_to_spin_for, ROWS(WAITS))
{
    setenv("SIM_CARDS", "2", 1);
    setenv("STEPS", WAITS[_i], 1);
    assert_has(run("static $STEPS").calls, "spun");
    assert_lacks(same(ADAPTIVE, "static $STEPS").calls, "spun");
}

TEST(a_stream_has_the_policy_of_its_own_card)
{
    const char *steps = "static set:1 start:0 set:0 wait getdev";
    assert_has(same("SIM_CARDS=2 " ADAPTIVE ",1:spin", steps).calls, "spun");
    assert_lacks(same("SIM_CARDS=2 GPUFAST_SYNC=1:adaptive", steps).calls, "spun");
}

TEST(a_failed_query_leaves_the_wait_to_the_driver)
{
    assert_has(same("SIM_FAULT=cuEventQuery:999 " ADAPTIVE, "static event:60000").calls, "spun");
    same("SIM_FAULT=cuStream:700 " ADAPTIVE, "static launch start:0 wait last");
}

TEST(adaptive_gives_the_same_results)
{
    char *list = run("sed -n '/^# Waits/,$p' $SOURCE/tests/scenarios.txt | grep ^[a-z]").out;
    ck_assert_int_gt(occurrences(list, "\n"), 5);
    for (const char *steps = strtok(list, "\n"); steps; steps = strtok(NULL, "\n")) {
        setenv("STEPS", steps, 1);
        same(ADAPTIVE, "timeout 20 static $STEPS");
    }
}

static const char *const OPENCL[][2] = {
    {"GPUFAST_SYNC=block GPUFAST_OPENCL=all", "opencl-linked"},
    {"GPUFAST_SYNC=adaptive GPUFAST_OPENCL=all", "opencl-loaded"},
    {"GPUFAST_SYNC=0:block GPUFAST_OPENCL=all", "opencl-linked 1"}, /* out of order */
    {"GPUFAST_SYNC=block", "opencl-linked"},
    {"GPUFAST_SYNC=block,0:spin GPUFAST_OPENCL=all", "opencl-loaded"},
    {"GPUFAST_OPENCL=all", "opencl-linked"},
};

TABLE_TEST(opencl_naps_where_asked_with_the_same_results, ROWS(OPENCL))
{
    setenv("OCL_ICD_VENDORS", "pocl.icd", 1);
    SKIP_UNLESS(run("test -e /etc/OpenCL/vendors/pocl.icd && type opencl-linked").status == 0,
                "PoCL or the OpenCL headers are missing");
    struct result result = same(OPENCL[_i][0], OPENCL[_i][1]);
    assert_has(result.out, "map = 0, kernel 0, value 5\n");
    ck_assert_int_eq(occurrences(result.err, "napped"), _i < 3 ? 6 : 0);
    assert_lacks(run("ldd $SHIM").out, "OpenCL");
}

TEST(ab_shows_the_cpu_time_saved)
{
    assert_has(run("gpufast ab -r 4 --back-to-back 0 --sync block --export-json a.json -- "
                   "static launch:150000")
                   .out,
               " saved a run, ");
    assert_json("a.json", ".results[1].cpu_speedup.significant");
}

TEST(tune_for_cpu_refuses_a_policy_that_costs_time)
{
    const char *out = run("gpufast tune -r 4 -w 0 --goal CPU -- static launch:150000 "
                          "'sh:case $GPUFAST_SYNC in block) sleep 0.3;; \"\") sleep 0.1; esac'")
                          .out;
    assert_has(out, "dropped: it costs over 2% of the wall time");
    assert_has(out, "GPUFAST_SYNC=adaptive gpufast run");
    ck_assert_int_eq(run("gpufast tune --goal power true").status, 2);
}
