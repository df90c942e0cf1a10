#include "support.h"

#include <stdlib.h>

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

TEST(it_does_not_idle_out_under_a_program_that_is_older)
{
    assert_has(
        run(SHIM
            "static count 'sh:gpufast keep -d --idle 300ms' sleep:1000 'sh:gpufast keep --status'")
            .out,
        "a keeper is running");
}

static const char *const DAEMONS[] = {"slurmstepd", "pbs_mom", "res", "sge_shepherd", "flux-shell"};

TABLE_TEST(it_ends_with_the_job, ROWS(DAEMONS))
{
    struct result result = run("cp /bin/sh %s; ./%s -c 'sh -c \"gpufast keep -d; "
                               "gpufast keep --status\"; true'; " UNTIL("! " RUNNING) RUNNING,
                               DAEMONS[_i], DAEMONS[_i]);
    assert_has(result.out, "a keeper is running");
    ck_assert_int_ne(result.status, 0);
    assert_has(run("./%s -c 'GPUFAST_KEEP=9 " LOGGED "static count; true'", DAEMONS[_i]).err,
               "keep: skipped: the job or its step ends with this program");
}

static const char *const JOBS[] = {"PBS_JOBID=$PWD", "LSB_JOBID=$PWD.2",
                                   "SGE_TASK_ID=1 JOB_ID=$PWD", "FLUX_JOB_ID=$PWD"};

TABLE_TEST(it_ends_with_the_jobs_script_where_no_daemon_is_in_sight, ROWS(JOBS))
{
    struct result result =
        run("unset LSB_JOBID; export %s; sh -c 'gpufast keep -d; gpufast keep --status'; " UNTIL(
                "! " RUNNING) RUNNING,
            JOBS[_i]);
    assert_has(result.out, "a keeper is running");
    ck_assert_int_ne(result.status, 0);
}

TEST(under_nohup_it_survives_a_hang_up)
{
    ck_assert_int_eq(run("nohup gpufast keep & " UNTIL(RUNNING) "kill -HUP $!; sleep 0.3; " RUNNING
                                                                "&& gpufast keep --stop")
                         .status,
                     0);
}

TEST(it_is_found_again_after_its_file_was_removed)
{
    struct result result =
        run("gpufast keep -d; pid=" PID "; rm $(readlink /proc/$pid/fd/* | grep /keeper-); " UNTIL(
            RUNNING) "[ " PID " = $pid ] && gpufast keep --stop");
    ck_assert_int_eq(result.status, 0);
}

TEST(all_reaches_the_keepers_of_other_jobs_and_cards)
{
    const char *private = "unshare --map-root-user --mount sh -c 'mount -t tmpfs none /tmp && %s'";
    SKIP_UNLESS(run(private, "test -x $BUILD/gpufast").status == 0, "no private /tmp");
    struct result result =
        run(private,
            "PBS_JOBID=7.a gpufast keep -d; CUDA_VISIBLE_DEVICES=0 gpufast keep -d;"
            "gpufast keep --status --all; gpufast keep --stop --all; gpufast keep --status --all");
    ck_assert_int_eq(occurrences(result.out, "a keeper is running"), 2);
    assert_has(result.out, " PBS_JOBID=7.a");
    assert_has(result.out, " CUDA_VISIBLE_DEVICES=0\n");
    ck_assert_int_eq(result.status, 3);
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
