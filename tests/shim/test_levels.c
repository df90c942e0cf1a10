/* GPUFAST_LEVEL, and the profiles that the shim learns. */
#include "support.h"

#include "common/policy/visibility.h"

#include <stdlib.h>

#define FAST "GPUFAST_LEVEL=fast GPUFAST_LOG=1 " SHIM
/* Outside any job, with a keeper of this test's own. */
#define NO_JOB "unset LSB_JOBID; export CUDA_VISIBLE_DEVICES=0,$PWD; "
#define KEEPER_RUNS "gpufast keep --status | grep -q 'is running (pid'"

TEST(by_default_the_helper_stays_as_the_keeper_for_a_moment)
{
    NEEDS_HANDOFF();
    struct result result =
        run(NO_JOB "HOME=$PWD " LOGGED "static launch; " UNTIL(KEEPER_RUNS) LOGGED
            "static launch; " UNTIL("! " KEEPER_RUNS) "gpufast keep --status; ls -A");
    assert_has(result.err, "keep: applied: a keeper stays");
    assert_has(result.err, "keep: applied: a keeper was running");
    assert_has(result.out,
               "no keeper is running for this user, job and set of cards\ncalls\nerr\nout\n");
    ck_assert_int_eq(occurrences(result.calls, "queues 8, copy queues 8"), 3);
}

static const char *const NO_KEEPER[] = {
    "GPUFAST_KEEP=0", "GPUFAST_KEEP=0 GPUFAST_LEVEL=fast",    "GPUFAST_EXIT=driver",
    "PBS_JOBID=$PWD", "SLURM_JOB_ID=$PWD GPUFAST_LEVEL=fast", "GPUFAST_BATCH=1:/gone"};

TABLE_TEST(no_keeper_is_left, ROWS(NO_KEEPER))
{
    struct result result = run(NO_JOB "%s " LOGGED "static launch; sleep 0.3", NO_KEEPER[_i]);
    assert_lacks(result.err, "keep: applied");
    ck_assert_int_eq(occurrences(result.calls, "cuInit 0 main"), 1);
}

static const char *const SECOND_RUNS[][3] = {
    {"", "launch", "queues 3, copy queues 1"},
    {"", "streams:3", "queues 6, copy queues 1"},
    {"", "streams:8", "queues 8, copy queues 1"},
    {"", "start:0 start:0 wait launch", "queues 5, copy queues 1"},
    {"", "copy:async copy-on-new-stream", "queues 4, copy queues 8"},
    {"SIM_CARDS=2", "select-all launch", "queues 8, copy queues 8"},
    {"CUDA_DEVICE_MAX_CONNECTIONS=4", "launch", "queues 4, copy queues 8"},
    {"CUDA_DEVICE_MAX_COPY_CONNECTIONS=2", "launch", "queues 3, copy queues 2"},
};

TABLE_TEST(the_second_run_gets_the_queues_that_the_first_needed, ROWS(SECOND_RUNS))
{
    const char *line = "%s " FAST "static %s 'sh:env | grep -c CONNECTIONS=[13]'";
    assert_lacks(run(line, SECOND_RUNS[_i][0], SECOND_RUNS[_i][1]).err, "queues: applied");
    struct result second = run(line, SECOND_RUNS[_i][0], SECOND_RUNS[_i][1]);
    assert_has(second.calls, SECOND_RUNS[_i][2]);
    assert_has(second.out, "\n0\nsh:env");
}

TEST(a_run_that_is_killed_teaches_too)
{
    run(FAST "static launch; " FAST "static streams:4 kill:9");
    assert_has(run(FAST "static launch").calls, "queues 7,");
}

TEST(the_profile_is_written_only_on_a_change)
{
    assert_has(run(FAST "static sleep:20 launch; ls -i gpufast >before; " FAST
                        "static sleep:20 launch; ls -i gpufast | cmp before && echo same")
                   .out,
               "same");
}

TEST(the_profile_names_the_cards_until_runs_disagree)
{
    setenv("SIM_CARDS", "3", 1);
    run(FAST "stripped set:2 launch");
    assert_has(run("SIM_HOLD=1 " FAST "stripped count under-way:1 let-go set:2 launch").out,
               "under-way:1 = 1");
    run(FAST "stripped set:1 launch");
    ck_assert_int_eq(occurrences(run(FAST "stripped set:1 launch").calls, "made "), 1);
}

static const char *const EARLY_STARTS[][3] = {
    {"", "sleep:20 launch", "early: applied"},
    {"GPUFAST_EARLY=off", "sleep:20 launch", "early: applied"},
    {"SIM_CARDS=2", "sleep:20 launch", "early: skipped: it could still choose another card"},
    {"SIM_CARDS=2 GPUFAST_LEVEL=max", "sleep:20 launch", "early: applied"},
    {"", "sleep:20 fork:sleep:1 launch", "early: skipped: it forks"},
    {"", "sleep:20 putenv:CUDA_LAUNCH_BLOCKING=1 launch",
     "early: skipped: it changes CUDA variables"},
};

TABLE_TEST(the_profile_decides_on_an_early_start, ROWS(EARLY_STARTS))
{
    const char *line = FAST "%s static %s";
    run(line, EARLY_STARTS[_i][0], EARLY_STARTS[_i][1]);
    const char *err = run(line, EARLY_STARTS[_i][0], EARLY_STARTS[_i][1]).err;
    ck_assert_msg(!strstr(err, EARLY_STARTS[_i][2]) == (_i == 1), "%s", err);
}

TABLE_TEST(a_program_that_closes_every_descriptor_gets_no_early_start, 2)
{
    compile(_i ? "-DCLOSE='closefrom(3)' -o app -l:libcudart.so.13"
               : "-DCLOSE='for (int n = 3; n < 99; n++) close(n)' -o app -l:libcudart.so.13",
            "int main() { usleep(30000); CLOSE; return cudaDeviceSynchronize(); }");
    assert_has(run(FAST "./app; " FAST "./app").err, "early: skipped: it closes descriptors");
}

TEST(a_run_without_cuda_ends_the_early_starts)
{
    run(FAST "static sleep:20 launch; " FAST "static sleep:100");
    ck_assert_str_eq(run(FAST "static sleep:100").calls, "");
    assert_has(run("for _ in {0..8}; do " FAST "static sleep:20 launch; done").err,
               "early: applied");
}

static const char *const DAMAGE[] = {"echo junk >$f",       ": >$f",
                                     "sed -i '1s/1/2/' $f", "truncate -s -9 $f",
                                     "rm $f; mkfifo $f",    "rm -r gpufast; touch gpufast"};

TABLE_TEST(a_profile_that_cannot_be_used_means_a_first_run, ROWS(DAMAGE))
{
    run(FAST "static launch; f=$(echo gpufast/*); %s", DAMAGE[_i]);
    struct result result = run(FAST "static launch");
    ck_assert_str_eq(result.out, "launch = 1\n");
    assert_has(result.calls, "queues 8,");
}

TEST(many_writers_leave_one_whole_profile)
{
    run("for n in {1..60}; do SIM_LOG= " FAST
        "static streams:$((n %% 4)) launch & done; wait; ls gpufast | wc -l >count");
    ck_assert_str_eq(read_file("count", NULL), "1\n");
    assert_has(run(FAST "static launch").err, "profile: applied");
}

TEST(each_script_has_its_own_profile_which_doctor_shows_and_forgets)
{
    run("echo 'import ctypes; ctypes.CDLL(\"libcudart.so.13\").cudaSetDevice(0)' | tee one.py "
        ">two.py; export " FAST ";"
        "python3 one.py; python3 -u -W ignore ./one.py x; python3 -m two; python3 -c 'import two'");
    ck_assert_int_eq(occurrences(run("ls gpufast").out, ".profile"), 3);
    const char *shown = run("gpufast doctor one.py").out;
    ck_assert_int_eq(occurrences(shown, "Profile of "), 1);
    assert_has(shown, "queues          yes: 3 of 8");
    ck_assert_str_eq(run("gpufast doctor --forget one.py; gpufast doctor --forget").out,
                     "forgot 1 profile\nforgot 2 profiles\n");
}

TABLE_TEST(listed_scenarios_agree_with_whatever_has_been_learned, 2)
{
    char *list = run("sed '/^# Waits/,$d' $SOURCE/tests/scenarios.txt | grep '^[a-z]'").out;
    setenv("SIM_CONTEXT_MS", "10", 1);
    for (const char *steps = strtok(list, "\n"); steps; steps = strtok(NULL, "\n")) {
        setenv("STEPS", steps, 1);
        run("rm -rf gpufast; " FAST "static sleep:%d launch", _i * 10);
        same("GPUFAST_LEVEL=fast",
             strstr(steps, "kill:") ? "static set:0 kill:15" : "static $STEPS");
    }
}

static const struct {
    struct visibility_facts facts;
    enum visibility verdict;
} CHANGES[] = {
    {{{0}, {"0", "PCI_BUS_ID"}, 1, 0, ""}, SAME_CARDS},
    {{{0}, {"0,1", 0}, 1, 1, ""}, SAME_CARDS},
    {{{0}, {"GPU-a0", 0}, 1, 1, "GPU-a0a0"}, SAME_CARDS},
    {{{"0", 0}, {0}, 1, 1, ""}, SAME_CARDS},
    {{{0}, {"1,0", 0}, 1, 1, ""}, NO_CARD},
    {{{0}, {"GPU-b", 0}, 1, 1, "GPU-a0a0"}, NO_CARD},
    {{{0}, {"-1", 0}, 4, 4, ""}, NO_CARD},
    {{{0}, {"0,0", 0}, 1, 1, ""}, OTHER_CARDS},
    {{{0}, {0, "junk"}, 1, 1, ""}, OTHER_CARDS},
    {{{"3", 0}, {"0", 0}, 1, 4, ""}, OTHER_CARDS},
    {{{0}, {"0", 0}, 2, 2, ""}, OTHER_CARDS},
};

TABLE_TEST(a_late_choice_of_cards_is_judged, ROWS(CHANGES))
{
    ck_assert_int_eq(visibility_now(&CHANGES[_i].facts), CHANGES[_i].verdict);
}
