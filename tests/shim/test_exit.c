#include "support.h"

#include "common/policy/exit_policy.h"

#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct {
    struct exit_facts facts;
    enum exit_action action;
} POLICY[] = {
    {{.active_cards = 1}, HAND_OFF_CARDS},
    {{.card_bytes = HANDOFF_CARD_LIMIT, .pinned_bytes = HANDOFF_PINNED_LIMIT}, HAND_OFF_CARDS},
    {{.card_bytes = HANDOFF_CARD_LIMIT + 1}, LEAVE_TO_DRIVER},
    {{.pinned_bytes = HANDOFF_PINNED_LIMIT + 1}, LEAVE_TO_DRIVER},
    {{.orphans_unsafe = true, .active_cards = 1}, LEAVE_TO_DRIVER},
    {{.orphans_unsafe = true, .active_cards = 2}, RESET_CARDS},
    {{.no_helper = true, .active_cards = 2, .host_visible = true}, LEAVE_TO_DRIVER},
    {{.busy = true, .active_cards = 2}, LEAVE_TO_DRIVER},
    {{.shared = true, .active_cards = 2}, LEAVE_TO_DRIVER},
    {{.slurm_step = true, .handlers_follow = true, .active_cards = 2}, LEAVE_TO_DRIVER},
    {{.mode = EXIT_RESET, .shared = true, .active_cards = 1}, LEAVE_TO_DRIVER},
    {{.mps = true, .active_cards = 2}, LEAVE_TO_DRIVER},
    {{.mode = EXIT_HANDOFF, .card_bytes = SIZE_MAX, .slurm_step = true}, HAND_OFF_ALL},
    {{.mode = EXIT_HANDOFF, .shared = true, .active_cards = 2}, LEAVE_TO_DRIVER},
    {{.mode = EXIT_RESET, .active_cards = 1}, RESET_CARDS},
    {{.mode = EXIT_RESET}, LEAVE_TO_DRIVER},
    {{.mode = EXIT_DRIVER, .active_cards = 2}, LEAVE_TO_DRIVER},
};

TABLE_TEST(the_policy_chooses, ROWS(POLICY))
{
    struct exit_choice choice = exit_choose(&POLICY[_i].facts);
    ck_assert_int_eq(choice.action, POLICY[_i].action);
    ck_assert_ptr_nonnull(choice.reason);
}

#define OLD_DRIVER "LD_LIBRARY_PATH=$BUILD/sim/old"

static const char *const EXITS[][3] = {
    {"", "launch", "applied: a helper"},
    {"", "pin:512 unpin", "applied: a helper"},
    {"", "cd:/", "applied: a helper"},
    {OLD_DRIVER, "launch", "applied: a helper"},
    {OLD_DRIVER, "busy:1", "skipped: GPU work"},
    {"", "busy:9000000", "skipped: GPU work"},
    {"", "create busy:9000000 unbind", "skipped: GPU work"},
    {"", "share", "skipped: memory or events are shared"},
    {"", "hold:5000", "skipped: over 4 GiB"},
    {"", "pin:512", "skipped: over 256 MiB"},
    {"SIM_EXCLUSIVE=1", "launch", "skipped: a card is in exclusive mode"},
    {"SLURM_JOB_ID=1", "launch", "skipped: Slurm would wait"},
    {"SIM_WSL=1", "launch", "skipped: the driver has no /dev/nvidia descriptor"},
    {"GPUFAST_PINNED=off SIM_FAULT=cuMemFreeHost:1", "pin:512 unpin", "skipped: over 256 MiB"},
    {"", "call:cuMemGetHandleForAddressRange", "skipped: memory or events are shared"},
    {"GPUFAST_EXIT=reset GPUFAST_EARLY=on", "launch", "skipped: an exit handler or a destructor"},
    {"SIM_MPS=1", "launch", "skipped: the program runs under MPS"},
    {"CUDA_INJECTION64_PATH=x", "launch", "skipped: a debugger"},
    {"GPUFAST_EXIT=driver", "launch", "skipped: GPUFAST_EXIT=driver"},
    {"GPUFAST_EXIT=reset", "managed", "skipped: a reset would free"},
    {"GPUFAST_EXIT=reset", "pin:1", "skipped: a reset would free"},
};

TABLE_TEST(the_teardown_moves_only_where_that_is_safe, ROWS(EXITS))
{
    NEEDS_HANDOFF();
    struct result result = run("%s " LOGGED "static set:0 %s", EXITS[_i][0], EXITS[_i][1]);
    assert_has(strstr(result.err, "exit: "), EXITS[_i][2]);
    ck_assert_int_eq(occurrences(result.calls, "teardown"), EXITS[_i][2][0] == 's');
}

TEST(in_slurm_only_a_job_script_with_a_keeper_hands_off)
{
    NEEDS_HANDOFF();
    const char *err = run("export SLURM_JOB_ID=$PWD; gpufast keep -d; " LOGGED "static launch;"
                          "SLURM_STEP_ID=-5 " LOGGED "static launch; SLURM_STEP_ID=0 " LOGGED
                          "static launch; gpufast keep --stop")
                          .err;
    ck_assert_int_eq(occurrences(err, "exit: applied: a helper"), 2);
    assert_has(strstr(err, "exit: applied: a helper"), "exit: skipped: Slurm would wait");
}

TEST(each_card_is_reset_once_on_its_own_thread)
{
    struct result result =
        run("SIM_CARDS=4 GPUFAST_EXIT=reset " SHIM "static set:1 sync set:3 sync");
    assert_has(result.calls, "Reset_v2 1 thread");
    assert_has(result.calls, "Reset_v2 3 thread");
    ck_assert_int_eq(occurrences(result.calls, "Reset"), 2);
}

TEST(a_copy_of_the_library_alone_is_safe)
{
    NEEDS_HANDOFF();
    struct result result =
        run("cp $SHIM .; GPUFAST_LOG=1 LD_PRELOAD=./libgpufast.so static set:0 launch exit:5");
    ck_assert_int_eq(result.status, 5);
    assert_has(result.err, "gpufast-helper is not beside the library");
}

TEST(a_helper_that_cannot_run_changes_nothing)
{
    NEEDS_HANDOFF();
    struct result result = run("cp $SHIM .; echo junk >gpufast-helper; chmod +x gpufast-helper;"
                               "GPUFAST_LOG=1 LD_PRELOAD=./libgpufast.so static set:0 launch");
    assert_has(result.out, "launch = 1");
    assert_has(result.err, "the helper could not be started");
}

/* Pinning starts threads, which on over four processors make the kernel's futex table grow. */
static const char *const LAST_STEPS[] = {"set:0 launch", "pin:64", "thread:sleep:0 pin:64"};

TABLE_TEST(the_programs_file_can_be_overwritten_as_soon_as_it_has_ended, ROWS(LAST_STEPS))
{
    NEEDS_HANDOFF();
    struct result result = run("for i in $(seq 30); do cp $(command -v static) app && " LOGGED
                               "./app %s && : >app || exit; done",
                               LAST_STEPS[_i]);
    ck_assert_int_eq(result.status, 0);
    ck_assert_int_eq(occurrences(result.err, "exit: applied: a helper"), 30);
}

TABLE_TEST(the_helper_holds_only_the_driver_and_then_leaves, 2)
{
    NEEDS_HANDOFF();
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    const char *held =
        run("GPUFAST_EXIT=%s " SHIM "static set:0 launch 7>lock "
            "'finally:sh:h=$(pgrep -P %d gpufast-helper); readlink /proc/$h/fd/* /proc/$h/cwd'",
            _i ? "handoff" : "auto", (int)getpid())
            .out;
    ck_assert_int_eq(occurrences(held, "/dev/nvidiactl"), 1);
    ck_assert_int_eq(occurrences(held, "/dev/nvidia-uvm"), _i ? 2 : 1);
    ck_assert_int_le(occurrences(held, "pipe:"), 1);
    assert_lacks(held, "/tmp/");
    ck_assert_int_eq(occurrences(held, "/dev/null"), 1); /* the lock that announces the teardown */
    int status = -1;
    ck_assert_int_gt(wait(&status), 0);
    ck_assert_int_eq(status, 0);
}

#define PYTHON_INIT(setup) \
    "python3 -c 'import os, signal, sys, time; " setup "; os.system(sys.argv[1])' "

/* A PID 1 that runs a shell line, and how many of five programs may leave a helper. */
static const struct {
    const char *init;
    int helpers;
} INITS[] = {
    {PYTHON_INIT("pass"), 0},
    {"perl -e '$SIG{CHLD} = sub {}; $p = fork or exec $ARGV[0]; waitpid $p, 0' ", 1},
    {"perl -e '$SIG{CHLD} = sub {}; $p = fork or exec $ARGV[0]; 1 until wait == $p' ", 5},
    {"bash -c 'sh -c \"$0\"; true' ", 5},
};

TABLE_TEST(a_helper_is_left_only_under_a_pid_1_that_reaps, ROWS(INITS))
{
    NEEDS_CONTAINER();
    const char *err = run(CONTAINER "%s 'for _ in 1 2 3 4 5; do GPUFAST_KEEP=0 " LOGGED
                                    "static set:0; sleep 0.3; done'",
                          INITS[_i].init)
                          .err;
    ck_assert_int_eq(occurrences(err, "exit: applied"), INITS[_i].helpers);
    ck_assert_int_eq(occurrences(err, "exit: skipped: no process would reap"),
                     5 - INITS[_i].helpers);
}

TEST(a_program_that_is_pid_1_leaves_no_helper)
{
    NEEDS_CONTAINER();
    assert_has(run(CONTAINER "env " LOGGED "static set:0").err, "no process would reap");
}

TABLE_TEST(a_librarys_destructor_can_still_read_the_cards, 2)
{
    compile("-shared -fPIC -o libstate.so -l:libcudart.so.13",
            "#include <cuda_runtime_api.h>\nvoid *kept; int value = 5;"
            "__attribute__((constructor)) void start() { for (int i = 0; i < 2; i++) {"
            "cudaSetDevice(i); cudaMalloc(&kept, 4); } cudaMemcpy(kept, &value, 4, 1); value = 0; }"
            "__attribute__((destructor)) void save() { cudaMemcpy(&value, kept, 4, 2); "
            "printf(\"%d\", value); }");
    compile("-o app -Wl,--no-as-needed -lstate", "int main() {}");
    setenv("GPUFAST_EXIT", _i ? "reset" : "auto", 1);
    ck_assert_str_eq(same("SIM_CARDS=2 SLURM_JOB_ID=7 SLURM_STEP_ID=0", "./app").out, "5");
}

TEST(output_written_by_late_destructors_survives)
{
    assert_has(run(SHIM "static set:0 launch finally:sleep:1").out, "\nsleep:1 = 0\n");
}
