#include "support.h"

#include <stdlib.h>

#define UNTIL(condition) "for _ in {1..1000}; do " condition " && break; sleep 0.01; done; "
#define RUNNING "gpufast keep --status | grep -q 'is running (pid'"
#define PID "$(gpufast keep --status | tr -dc 0-9)"

TEST(a_detached_keeper_holds_the_driver_and_nothing_else)
{
    struct result result = run("x=$(gpufast keep --detach 7>lock 2>&1); echo started $?$x;"
                               "readlink /proc/" PID "/{fd/*,cwd}; stat -c %%a /tmp/gpufast-$UID;"
                               "gpufast keep --stop; gpufast keep --status");
    assert_has(result.out, "started 0\n");
    assert_has(result.out, "\n/\n700\nno keeper is running");
    assert_lacks(result.out, "gpufast-tests");
    assert_lacks(result.out, "socket");
    assert_has(result.calls, "cuInit");
    assert_lacks(result.calls, "Retain");
    ck_assert_int_eq(result.status, 3);
}

TEST(in_the_foreground_it_ends_at_a_signal)
{
    ck_assert_int_eq(run("gpufast keep & " UNTIL(RUNNING) "kill $!; wait $!").status, 0);
}

TEST(there_is_one_for_each_job_and_set_of_cards)
{
    struct result result =
        run("keep() { gpufast keep \"$@\"; LSB_JOBID=$PWD.2 gpufast keep \"$@\";"
            "CUDA_VISIBLE_DEVICES=0 gpufast keep \"$@\"; }; keep -d; keep -d; keep --stop");
    ck_assert_int_eq(occurrences(result.calls, "cuInit"), 3);
    ck_assert_int_eq(occurrences(result.out, "running already"), 3);
}

TEST(sixty_four_programs_leave_one_keeper)
{
    NEEDS_HANDOFF();
    struct result result =
        run("for i in {1..64}; do GPUFAST_KEEP=60 " SHIM
            "static count & done | cat; " UNTIL(RUNNING) "sleep 0.3; gpufast keep --stop");
    ck_assert_int_eq(occurrences(result.out, "count = 1"), 64);
    ck_assert_int_eq(occurrences(result.calls, "cuInit"), 65);
}

TEST(a_killed_keeper_is_replaced)
{
    NEEDS_HANDOFF();
    struct result result =
        run("gpufast keep -d; kill -9 " PID
            "; " UNTIL("! " RUNNING) "GPUFAST_KEEP=1m " LOGGED "static count; " UNTIL(RUNNING)
                RUNNING " && gpufast keep --stop");
    assert_has(result.err, "keep: applied: a keeper stays");
    ck_assert_int_eq(result.status, 0);
}

TEST(it_ends_when_idle_but_not_under_a_running_program)
{
    struct result result = run(
        "before=$(ls /tmp/gpufast-$UID); gpufast keep -d --idle 500ms; " SHIM
        "static count sleep:1200 'sh:gpufast keep --status'; " UNTIL(
            "! " RUNNING) "gpufast keep --status; [ \"$before\" = \"$(ls /tmp/gpufast-$UID)\" ]");
    assert_has(result.out, "a keeper is running (pid");
    assert_has(result.out, "no keeper is running");
    ck_assert_int_eq(result.status, 0);
}

TEST(it_ends_with_the_slurm_step)
{
    struct result result = run("cp /bin/sh slurmstepd; ./slurmstepd -c 'sh -c \"gpufast keep -d; "
                               "gpufast keep --status\"; true'; " UNTIL("! " RUNNING) RUNNING);
    assert_has(result.out, "a keeper is running");
    ck_assert_int_ne(result.status, 0);
    assert_has(run("./slurmstepd -c 'GPUFAST_KEEP=9 " LOGGED "static count; true'").err,
               "keep: skipped: the Slurm step ends with this program");
}

TABLE_TEST(without_a_driver_it_says_so_and_fails, 2)
{
    struct result result = run("SIM_FAULT=cuInit:100 gpufast keep %s", _i ? "--detach" : "");
    ck_assert_int_eq(result.status, 1);
    assert_has(result.err, "no card is visible");
    result = run("LD_LIBRARY_PATH= CUDA_VISIBLE_DEVICES= gpufast keep %s", _i ? "--detach" : "");
    ck_assert_int_eq(result.status, 1);
    assert_has(result.err, "driver");
}

TEST(a_folder_that_is_not_private_is_refused)
{
    const char *private = "unshare --map-root-user --mount sh -c 'mount -t tmpfs none /tmp && %s'";
    SKIP_UNLESS(run(private, "test -x $BUILD/gpufast").status == 0, "no private /tmp");
    assert_has(run(private, "mkdir -m 777 /tmp/gpufast-0; gpufast keep").err, "with mode 700");
}

TEST(an_arms_keeper_does_not_serve_the_stock_arm)
{
    NEEDS_HANDOFF();
    run("gpufast ab -r 3 --back-to-back 0 --breakdown 0 --keep 60 -- static count sleep:100 "
        "'sh:gpufast keep --status >/dev/null && echo ${LD_PRELOAD:+shim} >>served; true'");
    ck_assert_str_eq(read_file("served", NULL), "shim\nshim\nshim\n");
    ck_assert_int_eq(run("gpufast keep --status").status, 3);
}
