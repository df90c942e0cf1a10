/* Ranks, with real Open MPI over simulated cards. */
#include "support.h"

#include <stdlib.h>

#define MPIRUN "mpirun --allow-run-as-root --oversubscribe --mca btl self,vader "
#define NEEDS_MPI() SKIP_UNLESS(run("type mpirun halo").status == 0, "Open MPI is not installed")

static const char *const LOCAL_RANKS[] = {
    "OMPI_COMM_WORLD_LOCAL_RANK=5",
    "MPI_LOCALRANKID=5",
    "MV2_COMM_WORLD_LOCAL_RANK=5",
    "MVP_COMM_WORLD_LOCAL_RANK=5",
    "PALS_LOCAL_RANKID=5",
    "SLURM_LOCALID=0 FLUX_TASK_LOCAL_ID=5",
    "SLURM_LOCALID=5",
    "SLURM_LOCALID=0 LOCAL_RANK=5",
    "SLURM_LOCALID=5 GPUFAST_EARLY=on",
};

TABLE_TEST(the_local_rank_names_the_card, ROWS(LOCAL_RANKS))
{
    const char *calls =
        run("SIM_CARDS=3 GPUFAST_CARDS=rank %s " SHIM "stripped count state:2", LOCAL_RANKS[_i])
            .calls;
    assert_has(calls, "made 2");
    ck_assert_int_eq(occurrences(calls, "made "), 1);
}

TEST(no_card_is_guessed_for_a_rank)
{
    setenv("SIM_CARDS", "2", 1);
    struct result result = run("GPUFAST_CARDS=rank " LOGGED "static count state:0");
    assert_has(result.err, "no launcher gave a local rank");
    assert_lacks(result.calls, "made ");
    assert_lacks(run("LOCAL_RANK=1 GPUFAST_EARLY=on " SHIM "static set:1 launch").calls, "made 0");
}

static const char *const SETTINGS_FOR_RANKS[] = {"", "GPUFAST_CARDS=rank",
                                                 "GPUFAST_CARDS=rank GPUFAST_EARLY=on"};

TABLE_TEST(each_rank_gets_its_own_card_and_no_other, ROWS(SETTINGS_FOR_RANKS))
{
    NEEDS_MPI();
    struct result result =
        run("SIM_CARDS=4 SIM_CONTEXT_MS=20 %s " SHIM MPIRUN "-n 3 halo %s | sort",
            SETTINGS_FOR_RANKS[_i], _i ? "device" : "host");
    ck_assert_str_eq(result.out,
                     "rank 0 on card 0: 0 cells wrong\nrank 1 on card 1: 0 cells wrong\n"
                     "rank 2 on card 2: 0 cells wrong\n");
    ck_assert_int_eq(occurrences(result.calls, "made "), 3);
    assert_lacks(result.calls, "made 3");
    assert_lacks(run("nm -D $SHIM").out, "MPI_");
}

TEST(all_cards_under_several_ranks_gets_one_warning)
{
    NEEDS_MPI();
    const char *err = run("SIM_CARDS=2 GPUFAST_CARDS=all " SHIM MPIRUN "-n 3 static count").err;
    ck_assert_int_eq(occurrences(err, "GPUFAST_CARDS=rank gives each its own"), 1);
}

/* As a CUDA-aware MPI does: opened after the selection, and also from a thread of its own. */
TEST(a_library_that_calls_the_driver_meets_a_whole_context)
{
    NEEDS_MPI();
    const char *out = same("SIM_CARDS=2 SIM_CONTEXT_MS=50", MPIRUN
                           "-n 2 sh -c 'exec static set:$OMPI_COMM_WORLD_LOCAL_RANK "
                           "thread:driver-alloc driver-alloc open:libplugin.so plugin' | sort")
                          .out;
    assert_has(out, "driver-alloc = 0\ndriver-alloc = 1\n");
}

TEST(a_failing_ranks_status_arrives)
{
    NEEDS_MPI();
    /* Each rank has a file: on stdout their lines and mpirun's own come in any order. */
    struct result result =
        same("", MPIRUN "-n 1 sh -c 'exec static set:0 launch exit:7 >failing' : "
                        "-n 1 sh -c 'exec static set:0 sleep:9000 >other' >&2;"
                        "status=$?; cat failing; exit $status");
    ck_assert_str_eq(result.out, "set:0 = 0\nlaunch = 1\n");
    ck_assert_int_eq(result.status, 7);
}

TABLE_TEST(signals_reach_the_ranks_during_a_creation, 2)
{
    NEEDS_MPI();
    setenv("SIGNAL", _i ? "USR1" : "TERM", 1);
    struct result result = run("SIM_CONTEXT_MS=3000 " SHIM MPIRUN
                               "-n 2 static set:0 catch:%d 'sh:echo >>up' sleep:20000 &"
                               "until [ \"$(wc -l <up)\" = 2 ]; do sleep 0.05; done; pkill "
                               "-$SIGNAL -P $!; wait; cat caught",
                               _i ? 10 : 15);
    ck_assert_int_eq(occurrences(result.out, "caught on the main thread"), 2);
}
