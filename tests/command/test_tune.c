#include "support.h"

#define TUNE "SIM_CONTEXT_MS=120 gpufast tune -r 5 -w 0 "

static const char *const USAGE[][2] = {
    {"static launch",
     ".streams == 1 and .copy_streams == 1 and ([.[]] | map(select(. == true)) | length) == 0"},
    {"static streams:5 launch", ".streams == 6"},
    {"static launch per-thread", ".streams == 2"},
    {"static fork:sleep:1 count", ".forks_first"},
    {"static count fork:sleep:1 putenv:CUDA_X=1",
     "(.forks_first or .changes_variables_first) | not"},
    {"static putenv:CUDA_VISIBLE_DEVICES=0 count", ".changes_variables_first"},
    {"static putenv:CUDA_MODULE_LOADING=LAZY count", ".changes_variables_first | not"},
    {"SIM_DRIVER=12010 static putenv:CUDA_MODULE_LOADING=LAZY count", ".changes_variables_first"},
    {"env CUDA_MODULE_LOADING=EAGER static count", ".eager_loading"},
};

TABLE_TEST(the_report_tells_what_a_run_uses, ROWS(USAGE))
{
    run("GPUFAST_REPORT=r " SHIM "%s; jq .usage r/* >a.json", USAGE[_i][0]);
    assert_json("a.json", USAGE[_i][1]);
}

TEST(a_child_forked_before_cuda_is_served_itself)
{
    assert_has(run("GPUFAST_REPORT=r " LOGGED "static fork:set:0").err, "defer: applied");
}

TEST(the_winners_are_printed_and_can_be_sourced)
{
    struct result result =
        run("cp $BUILD/sim/static \"it's, mine\"; SIM_CARDS=2 " TUNE
            "--try early,cards -o tuned -- sh -c "
            "'./it*mine sleep:150 set:1 launch; true'; . ./tuned; env | grep ^GPUFAST | sort");
    assert_has(result.out, "kept: saves");
    assert_has(result.out, "price: every run takes a context");
    assert_has(result.out, " gpufast run -- sh -c './it*mine");
    assert_has(result.out, "GPUFAST_CARDS=1\nGPUFAST_EARLY=on\nGPUFAST_ONLY=it's??mine\n");
}

static const char *const STEPS[][3] = {
    {"", "queues -- static launch", "CUDA_DEVICE_MAX_CONNECTIONS=3 gpufast run"},
    {"", "queues -- static streams:3", "queues  CUDA_DEVICE_MAX_CONNECTIONS=6\n"},
    {"", "copies -- static launch", "copies  CUDA_DEVICE_MAX_COPY_CONNECTIONS=1\n"},
    {"", "copies -- static copy:async copy-on-new-stream",
     "not tried: it copies on several streams"},
    {"", "queues -- static streams:8", "not tried: its streams need all 8"},
    {"CUDA_DEVICE_MAX_CONNECTIONS=4", "queues -- static launch", "is set already"},
    {"", "queues -- static launch 'sh:echo $CUDA_DEVICE_MAX_CONNECTIONS'",
     "dropped: it changes the results"},
    {"", "exit -- sh -c 'static count; [ ! $GPUFAST_EXIT ]'",
     "dropped: the command ended with status 1"},
    {"", "exit -- static count 'sh:sleep ${GPUFAST_EXIT:+0.1} 0'", "x slower"},
    {"", "early -- static sleep:50 fork:sleep:1 launch", "not tried: it forks"},
    {"", "early -- static sleep:50 putenv:CUDA_VISIBLE_DEVICES=0 launch", "not tried: it changes"},
    {"", "cards -- stripped count sleep:150 launch", "GPUFAST_CARDS=0 gpufast run"},
    {"SIM_JIT_MS=100 CUDA_CACHE_DISABLE=1", "modules -- static count", "unset CUDA_CACHE_DISABLE"},
    {"SIM_JIT_MS=100 CUDA_CACHE_PATH=/dev/null/x", "modules -- static count", "cannot be written"},
    {"SIM_JIT_MS=100 CUDA_CACHE_PATH=. CUDA_CACHE_MAXSIZE=9", "modules -- static count",
     "too small"},
    {"SIM_EAGER_MS=100 CUDA_MODULE_LOADING=EAGER", "modules -- static count",
     "set CUDA_MODULE_LOADING=LAZY"},
    {"SLURM_JOB_ID=1", "keeper -- static count", "not tried: Slurm waits"},
    {"SLURM_JOB_ID=1", "exit -- static count", "not tried: Slurm waits"},
    {"", "early -- static 'sh:static launch' sleep:150 launch", "early   GPUFAST_EARLY=on"},
    {"", "modules -- static count", "no time is lost"},
};

TABLE_TEST(each_step_is_kept_dropped_or_ruled_out, ROWS(STEPS))
{
    struct result result =
        run("%s " TUNE "--try %s && ! ls -d gpufast-*", STEPS[_i][0], STEPS[_i][1]);
    assert_has(result.out, STEPS[_i][2]);
    ck_assert_int_eq(result.status, 0);
}

/* In every other run the setting gains 100 ms, and in the others nothing. */
TEST(a_gain_that_noise_may_hide_gets_a_second_trial)
{
    const char *out = run("gpufast tune -r 2 -w 0 --try exit -- static count 'sh:"
                          "[ $GPUFAST_EXIT ] && { rmdir turn || ! mkdir turn; } || sleep 0.1'")
                          .out;
    ck_assert_int_eq(occurrences(out, "dropped: no significant"), 2);
    assert_has(out, "more --runs may show a gain");
}

TEST(a_keeper_wins_and_does_not_stay)
{
    NEEDS_HANDOFF();
    assert_has(run("SIM_NODE=$PWD/node SIM_INIT_MS=150 " TUNE
                   "--try keeper -- static count sleep:20; "
                   "gpufast keep --status")
                   .out,
               "GPUFAST_KEEP=60 gpufast run -- static count sleep:20\nno keeper");
}

TEST(what_cannot_be_tuned_is_refused)
{
    assert_has(run(TUNE "true").err, "nothing to tune");
    assert_has(run(TUNE "--try wings true").err, "no such step: 'wings'");
    struct result result =
        run(TUNE "--try reset -o tuned -- static count 'sh:echo $LD_PRELOAD'; ls tuned");
    assert_has(result.err, "do not use the shim for this command");
    ck_assert_int_ne(result.status, 0);
}
