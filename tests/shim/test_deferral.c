#include "support.h"

#include <stdlib.h>

static const char *const PROGRAMS[] = {"static", "shared"};

/* With SIM_HOLD, a call that waits before let-go is a violation. */
TABLE_TEST(selecting_every_card_waits_for_none, 4)
{
    struct result result =
        run("SIM_CARDS=4 SIM_HOLD=1 SIM_GLOBAL_LOCK=%d " SHIM "%s select-all under-way:4 count "
            "props getdev set:2 getdev flags:1 peek last churn:50 let-go getflags malloc",
            _i / 2, PROGRAMS[_i % 2]);
    assert_has(result.out, "under-way:4 = 1\n");
    assert_has(result.out, "getdev = 2\nflags:1 = 0\npeek = 0\nlast = 0\nchurn:50 = 0\n");
    assert_has(result.out, "getflags = 9\nmalloc = 2\n");
    ck_assert_int_eq(occurrences(result.calls, "without signals"), 4);
}

TABLE_TEST(flags_alone_do_not_wait, 2)
{
    struct result result = run("SIM_HOLD=1 " SHIM "%s flags:12 let-go getflags", PROGRAMS[_i]);
    assert_has(result.out, "getflags = 12");
    assert_has(result.calls, "cuDevicePrimaryCtxSetFlags");
}

TEST(only_the_selected_card_gets_a_context)
{
    struct result result = run("SIM_CARDS=4 " SHIM "static set:2 flags:4 launch");
    ck_assert_int_eq(occurrences(result.calls, "made "), 1);
    assert_has(result.calls, "made 2");
}

TABLE_TEST(a_cuda_11_runtime_gains_no_context, 2)
{
    struct result result = run("SIM_RUNTIME=11080 " SHIM "%s set:0 flags:4 getflags", PROGRAMS[_i]);
    assert_has(result.out, "getflags = 12");
    assert_lacks(result.calls, "Retain");
}

static const char *const NOT_DEFERRED[][3] = {
    {"", "static set:9 set:0", "defer: skipped: an error was pending"},
    {"", "static create set:0", "defer: skipped: cudaSetDevice met a context"},
    {"SIM_EXCLUSIVE=1", "shared set:0", "defer: skipped: the card is in exclusive"},
    {"CUDA_INJECTION64_PATH=x", "shared set:0", "defer: skipped: a debugger, profiler"},
    {"GPUFAST_DEFER=off", "shared set:0", "defer: skipped: GPUFAST_DEFER=off"},
    {"GPUFAST_DEFER=shared", "static set:0", "redirect: skipped: GPUFAST_DEFER=shared"},
    {"", "stripped set:0", "redirect: skipped: the program is stripped"},
    {"", "odd-prologue set:0", "redirect: skipped: the runtime's functions begin with unknown"},
    {"", "static open-deep:libplugin.so set:0", "defer: skipped: a library was opened with"},
    {"", "static count call:cuMemHostAlloc_v9 set:0", "defer: skipped: the program made a driver"},
};

TABLE_TEST(the_summary_says_why_nothing_was_deferred, ROWS(NOT_DEFERRED))
{
    setenv("GPUFAST_LOG", "summary", 1);
    struct result result = same(NOT_DEFERRED[_i][0], NOT_DEFERRED[_i][1]);
    assert_has(result.err, NOT_DEFERRED[_i][2]);
    assert_has(result.err, "nothing saved");
    assert_lacks(result.calls, " thread");
}

TEST(the_summary_says_what_was_saved)
{
    struct result result =
        run("SIM_CONTEXT_MS=20 " LOGGED "static set:0 under-way:1 sleep:300 sync");
    assert_has(result.err, "in the background");
    assert_has(result.err, "start: saved at least");
}

TEST(a_debugger_leaves_the_code_untouched)
{
    SKIP_UNLESS(run("strace -o /dev/null true").status == 0, "strace cannot run");
    struct result result = run("strace -o /dev/null env " LOGGED "static set:0 entry");
    assert_has(result.err, "redirect: skipped: a debugger");
    assert_lacks(result.out, "entry = 9727");
}

TABLE_TEST(what_the_system_refuses_is_done_without, 2)
{
    struct result result = run("REFUSE=%s GPUFAST_LOG=1 LD_PRELOAD=$SHIM:librefuser.so static "
                               "set:0 flags:4 last getflags launch",
                               _i ? "mprotect" : "pthread_create");
    assert_has(result.out, "set:0 = 0\nflags:4 = 0\nlast = 0\ngetflags = 12\nlaunch = 1\n");
    assert_has(result.err, _i ? "(mprotect)" : "defer: skipped");
}

TEST(a_program_that_tries_cards_finds_the_free_one)
{
    const char *cards = "SIM_CARDS=3 SIM_EXCLUSIVE=6 SIM_TAKEN=2 SIM_PROHIBITED=1";
    assert_has(same(cards, "static set:0 last set:1 last set:2 malloc").out,
               "set:1 = -46\nlast = 46\nset:2 = 0\nmalloc = 2");
    assert_has(same(cards, "shared flags:4 getdev getflags").out, "getdev = 2\ngetflags = 12");
}

TEST(a_context_that_fails_later_is_reported_by_its_first_use)
{
    assert_has(run("SIM_FAULT=cuDevicePrimaryCtxRetain:2 " SHIM "static set:0 malloc last").out,
               "set:0 = 0\nmalloc = -2\nlast = 2");
}

TEST(a_failed_driver_start_is_the_programs)
{
    assert_has(same("SIM_FAULT=cuInit:100", "shared set:0 flags:4 last driver-alloc").out, "-100");
    same("LD_LIBRARY_PATH=", "stripped set:0 last");
}

TEST(named_cards_start_with_the_driver_in_a_stripped_program)
{
    struct result result = run("SIM_CARDS=4 SIM_HOLD=1 GPUFAST_CARDS=' 1, 3,7' " SHIM
                               "stripped count under-way:2 let-go set:3 malloc");
    assert_has(result.out, "under-way:2 = 1");
    assert_has(result.out, "malloc = 3");
    ck_assert_int_eq(occurrences(result.calls, "made "), 2);
    assert_has(result.err, "names card 7, but the program sees 4");
}

TEST(all_cards_start_for_a_program_linked_with_the_driver)
{
    struct result result = same("SIM_CARDS=3 SIM_CONTEXT_MS=20 GPUFAST_CARDS=all", "linked");
    ck_assert_str_eq(result.out, "3 0 0 0 0 0 0\n");
    ck_assert_int_eq(occurrences(result.calls, "made "), 3);
}

TEST(a_reset_ends_the_shims_reference_on_a_named_card)
{
    assert_has(run("GPUFAST_CARDS=0 " SHIM "static malloc reset retain:0 release:0 state:0").out,
               "state:0 = 0");
}

TEST(a_rebuilt_program_can_use_the_c_api)
{
    struct result result = run("SIM_CARDS=2 SIM_CONTEXT_MS=20 api");
    assert_has(result.out, " 101 1 0 0 0 12 0\n");
    ck_assert_int_eq(occurrences(result.calls, "cuDevicePrimaryCtxReset_v2"), 2);
    ck_assert_int_eq(occurrences(result.calls, "destroyed"), 2);
    assert_has(run("SIM_CARDS=2 GPUFAST=off api").out, " 101 1 0 0 0 12 0\n");
    assert_has(run("SIM_FAULT=cuInit:100 api").out, " 100 100 100 100 0 0 100\n");
}
