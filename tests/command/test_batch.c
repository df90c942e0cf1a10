#include "support.h"

#include <stdlib.h>

#define LEFT "pgrep -s 0 -r D,R,S '^gpufast-'"
/* In a session of its own, so that what it leaves can be told from other tests' processes. */
#define ALONE(line) "setsid -w bash -c '" line "'"

TEST(it_serves_a_sweep_and_leaves_nothing)
{
    struct result result =
        run("SIM_NODE=$PWD/node SIM_INIT_MS=50 SIM_CONTEXT_MS=30 GPUFAST_LOG=1 " ALONE(
            "seq 8 | gpufast batch -- xargs -P4 -I{} sh -c \"static launch:{}; echo "
            "\\${GPUFAST_BATCH#*:} >folder\"; " LEFT "; ls -d $(<folder)"));
    ck_assert_str_eq(result.out + strlen("launch:1 = 1\n") * 8, "");
    assert_has(result.err, "gpufast: 8 GPU processes served; an estimated ");
    assert_has(result.err, "queues: applied");
    assert_has(result.err, "keep: applied: a keeper was running");
    ck_assert_int_eq(occurrences(result.err, "a helper took all"), 8);
}

static const struct {
    const char *arguments;
    int status;
    const char *out;
} COMMANDS[] = {
    {"sh -c 'echo $GPUFAST_LEVEL; exit 9'", 9, "fast\n"},
    {"--level default -- sh -c 'echo $GPUFAST_LEVEL'", 0, "default\n"},
    {"cat <<<text", 0, "text\n"},
    {"sh -c 'kill -USR1 $$'; exit", 138, ""},
    {"no-such-program 2>&-", 127, ""},
    {"grep -E '^Sig(Blk|Ign)' /proc/self/status | diff - <(grep -E '^Sig(Blk|Ign)' "
     "/proc/self/status)",
     0, ""},
    {"sh -c 'sleep 60 >&- 2>&- & echo $! >pid'; kill $(<pid)", 0, ""},
    {"sh -c 'trap \"echo caught; exit 3\" TERM; kill $PPID; sleep 5 >&- & wait'", 3, "caught\n"},
};

TABLE_TEST(it_passes_on_the_status_the_input_and_signals, ROWS(COMMANDS))
{
    struct result result = run("gpufast batch --quiet %s", COMMANDS[_i].arguments);
    ck_assert_int_eq(result.status, COMMANDS[_i].status);
    ck_assert_str_eq(result.out, COMMANDS[_i].out);
    assert_lacks(result.err, "gpufast:");
}

TABLE_TEST(killed_it_leaves_no_process_and_no_folder, 2)
{
    setenv("GPUFAST_LEVEL", _i ? "max" : "fast", 1);
    struct result result =
        run(ALONE("gpufast batch sh -c \"static launch; echo \\${GPUFAST_BATCH#*:} >folder; sleep "
                  "0.3; kill -9 \\$PPID; static launch; touch over\"; " UNTIL("[ -e over ]")
                      UNTIL("! " LEFT " >/dev/null") LEFT "; ls -d $(<folder)"));
    ck_assert_str_eq(result.out, "launch = 1\nlaunch = 1\n");
}

TEST(in_a_slurm_step_programs_hand_off_under_it)
{
    assert_has(run("SLURM_JOB_ID=1 SLURM_STEP_ID=0 gpufast batch --log 1 static launch").err,
               "exit: applied");
}

TEST(as_pid_1_it_reaps_the_helpers)
{
    NEEDS_CONTAINER();
    struct result result = run(CONTAINER "gpufast batch --log 1 sh -c 'for _ in 1 2 3; do static "
                                         "launch; done; sleep 0.5; ps -e -o stat= | grep -c Z'");
    ck_assert_int_eq(occurrences(result.err, "exit: applied"), 3);
    assert_has(result.out, "launch = 1\n0\n");
}

TEST(keep_0_wins_over_it)
{
    ck_assert_int_eq(
        occurrences(run("gpufast batch --keep 0 sh -c 'sleep 0.2; static count'").calls,
                    "cuInit 0 main"),
        1);
}

TEST(without_a_cache_it_learns_for_itself)
{
    assert_has(
        run("XDG_CACHE_HOME=/dev/null gpufast batch sh -c 'static launch; static launch'").calls,
        "queues 3,");
}

#define AB "gpufast ab -r 2 -w 0 --back-to-back 0 --breakdown 1 --export-json a.json --level "

TEST(ab_keeps_profiles_apart_and_says_which_runs_it_timed)
{
    assert_has(run(AB "fast -- static launch").out, "gpufast (later runs");
    assert_json(
        "a.json",
        "[.results[].run] == [\"first\", \"later\"] and .results[1].mechanisms.queues.applied");
    struct result result = run(AB "fast --first-run -- static launch; ls -d gpufast*");
    assert_has(result.out, "gpufast (first runs");
    assert_lacks(result.calls, "queues 3,");
    ck_assert_int_ne(result.status, 0);
}

TEST(ab_times_standbys)
{
    ck_assert_int_eq(run(AB "max -- static launch").status, 0);
    assert_json("a.json", ".results[1].mechanisms.standby.applied");
}
