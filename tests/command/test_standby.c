/* gpufast batch --level max, against the same lines without it. */
#include "support.h"

#include <stdio.h>
#include <stdlib.h>

/* `warm COMMAND` runs it once, and waits for a standby. */
#define PRELUDE                                                                          \
    "parked() { [ -z \"$GPUFAST_BATCH\" ] || { " UNTIL(                                  \
        "pgrep -s 0 -r S gpufast-standby >/dev/null") "sleep 0.1; }; };"                 \
                                                      "warm() { \"$@\" >/dev/null 2>&1 " \
                                                      "</dev/null; parked; };"

static struct result in_batch(const char *script)
{
    setenv("SCRIPT", script, 1);
    setenv("PRELUDE", PRELUDE, 1);
    return run(
        "setsid -w timeout 60 gpufast batch --level max --log 1 -- bash -c \"$PRELUDE$SCRIPT\"");
}

/* `served` is how many runs must have ended in a standby, or -1. */
static struct result alike(const char *script, int served)
{
    struct result batched = in_batch(script);
    assert_alike(script, run("setsid -w bash -c \"$PRELUDE$SCRIPT\""), batched);
    ck_assert_msg(served < 0 || occurrences(batched.err, "standby: applied") == served, "%.3000s",
                  batched.err);
    return batched;
}

#define SURROUNDINGS                                                                              \
    "'sh:cd /proc/$PPID; grep -E \"^(Name|Umask|Cpus_allowed:)\" status; cat limits; tr \\\\0 . " \
    "<cmdline;"                                                                                   \
    "grep -ao MINE=[a-z]* environ; readlink cwd fd/[0-9] | grep -v -e nvidia -e pipe:; nice; "    \
    "echo $MINE ${GONE-gone}; cat; echo to-7 >&7'"

TEST(a_run_gets_its_own_launchs_surroundings)
{
    const char *out = alike("GONE=1 warm static launch count; mkdir -p other; cd other; ln -sf "
                            "$BUILD/sim/static alias; umask 027; ulimit -n 500 -t 99;"
                            "echo input | MINE=yes nice -n 3 taskset 1 ./alias launch " SURROUNDINGS
                            " 7>seven; cat seven",
                            1)
                          .out;
    assert_has(out, "Name:\talias\nUmask:\t0027\n");
    assert_has(out, "3\nyes gone\ninput\n");
    assert_has(out, "to-7\n");
}

TEST(a_run_gets_its_launchs_signal_state)
{
    compile("-o app -l:libcudart.so.13",
            "#include <signal.h>\nint main() { sigset_t s; sigprocmask(0, 0, &s); "
            "cudaDeviceSynchronize();"
            "printf(\"%d %d %d %d\", sigismember(&s, SIGUSR1), sigismember(&s, SIGTERM), "
            "signal(SIGHUP, 0), signal(SIGUSR2, 0)); }");
    assert_has(alike("warm ./app; env --block-signal=USR1 --ignore-signal=HUP ./app", 1).out,
               "1 0 1 0");
}

static const char *const LANGUAGES[][3] = {
    {"g++ -x c++",
     "#include <iostream>\nextern \"C\" int cudaDeviceSynchronize(); struct S { S() { std::cout << "
     "getenv(\"OMP_NUM_THREADS\"); } } s;"
     "int main(int, char **v) { cudaDeviceSynchronize(); std::cout << v[1]; }",
     "3word"},
    {"gcc -fopenmp -x c",
     "int main(int c, char **v) { cudaDeviceSynchronize(); printf(\"%d%s\", omp_get_max_threads(), "
     "v[1]); }",
     "3word"},
    {"gfortran -ffree-form -x f95",
     "interface\nsubroutine sync() bind(c, name='cudaDeviceSynchronize')\nend\nend "
     "interface\ncharacter(4) w\n"
     "call sync()\ncall get_command_argument(1, w)\nread(*, *, iostat=i) n\nprint '(i1,a)', n, "
     "w\nend\n",
     "3word\n"},
    {"gcc -x c -Wl,--no-as-needed -L. -lfirst -Wl,-rpath,$PWD",
     "int main() { return cudaDeviceSynchronize(); }", "3word"},
};

TABLE_TEST(constructors_run_once_and_see_the_launch, ROWS(LANGUAGES))
{
    compile("-shared -fPIC -o libfirst.so",
            "char *getenv(); __attribute__((constructor)) void first(int c, char **v) {"
            "printf(\"%s%s\", getenv(\"OMP_NUM_THREADS\"), v[1]); }");
    setenv("CODE", LANGUAGES[_i][1], 1);
    ck_assert_int_eq(run("printf %%s \"$CODE\" | %s -w - -o app -L$BUILD/sim -l:libcudart.so.13",
                         LANGUAGES[_i][0])
                         .status,
                     0);
    ck_assert_str_eq(
        alike("OMP_NUM_THREADS=1 warm ./app old; echo 3 | OMP_NUM_THREADS=3 ./app word", 1).out,
        LANGUAGES[_i][2]);
}

#define STARTED                                                      \
    "static launch 'sh:echo $PPID >run' sleep:20000 & p=$!; " UNTIL( \
        "[ -s run ]") "r=$(<run); rm run; "
#define STATE(state) \
    UNTIL("[ \"$(ps -o state= -p $p,$r | uniq)\" = " state " ]") "ps -o state= -p $p,$r | uniq;"

static const char *const PARENTS[][2] = {
    {"static launch count exit:42; echo $?", "42\n"},
    {"static launch count kill:11; echo $?", "139\n"},
    {STARTED "kill -USR1 $p; wait $p; echo $?", "138\n"},
    {STARTED "kill -KILL $p; wait $p; " UNTIL("! kill -0 $r") "kill -0 $r || echo gone", "gone\n"},
    {STARTED "kill -STOP $p;" STATE("T") "kill -CONT $p;" STATE("S") "kill $p", "T\nS\n"},
    {STARTED "kill -STOP $r;" STATE("T") "kill -CONT $r;" STATE("S") "kill $p", "T\nS\n"},
    {"mkfifo f; static launch close-output sleep:20000 >f & cat f; kill $! && echo early; rm f",
     "early\n"},
};

TABLE_TEST(the_parent_sees_what_it_would_have_seen, ROWS(PARENTS))
{
    char *script = NULL;
    ck_assert_int_gt(asprintf(&script,
                              "warm static launch count count; export GPUFAST_LOG=debug; %s",
                              PARENTS[_i][0]),
                     0);
    struct result result = alike(script, -1);
    assert_has(result.out, PARENTS[_i][1]);
    assert_has(result.err, "runs in a standby");
}

TEST(the_terminal_works_under_an_interactive_shell)
{
    struct result result = run(
        "python3 $SOURCE/tests/terminal.py gpufast batch --level max --log debug -- bash --norc");
    ck_assert_msg(result.status == 0, "%.3000s%s", result.out, result.err);
    ck_assert_int_eq(occurrences(result.out, "runs in a standby"), 2);
}

static const char *const MISSES[][2] = {
    {"static launch count", "no standby matches"},
    {"CUDA_VISIBLE_DEVICES=0 static launch", "no standby matches"},
    {"setsid -w static launch", "no standby matches"},
    {"static launch 300>high", "or one past 255"},
    {"sleep 1 & exec static launch", "inherited child processes"},
    {"pkill -STOP -s 0 gpufast-standby; (sleep 0.3; pkill -KILL -s 0 gpufast-standby) & static "
     "launch; true",
     "its standby has died"},
};

TABLE_TEST(a_launch_that_does_not_match_runs_by_itself_and_says_why, ROWS(MISSES))
{
    char *script = NULL;
    ck_assert_int_gt(asprintf(&script, "warm static launch; %s", MISSES[_i][0]), 0);
    assert_has(alike(script, 0).err, MISSES[_i][1]);
}

TABLE_TEST(a_rebuilt_file_is_never_served_by_an_old_standby, 2)
{
    run("echo 'int value() { return VALUE; }' >l.c; echo 'int main() { cudaDeviceSynchronize(); "
        "printf(\"%%d\", value() + VALUE); }' >m.c");
    setenv("REBUILT", _i ? "library" : "program", 1);
    assert_has(
        alike("library() { cc -DVALUE=$1 -shared -fPIC l.c -o libv.so; };"
              "program() { cc -w -DVALUE=$1 m.c -o app -L. -lv -Wl,-rpath,$PWD -L$BUILD/sim "
              "-l:libcudart.so.13; };"
              "library 1; program 1; warm ./app; ./app; parked; $REBUILT 5; ./app; parked; ./app",
              -1)
            .out,
        "266");
}

static const char *const RUNNERS[] = {
    "seq 12 | xargs -P4 -I{} static launch 'sh:echo {} >>done'",
    "seq 12 | HOME=$PWD parallel --will-cite -j4 -q static launch 'sh:echo {} >>done'",
    ("for n in {1..12}; do echo \"add_test(t$n static launch \\\"sh:echo $n >>done\\\")\"; done "
     ">CTestTestfile.cmake; ctest -Q -j4"),
};

TABLE_TEST(each_job_of_a_real_runner_runs_once, ROWS(RUNNERS))
{
    char *script = NULL;
    ck_assert_int_gt(
        asprintf(&script, "rm -f done; %s >/dev/null; sort -n done | xargs", RUNNERS[_i]), 0);
    struct result result = alike(script, -1);
    ck_assert_str_eq(result.out, "1 2 3 4 5 6 7 8 9 10 11 12\n");
    assert_has(result.err, "of them in standbys");
}

TEST(standbys_are_bounded_and_private)
{
    setenv("SIM_CONTEXT_MS", "30", 1);
    const char *out = run("setsid -w gpufast batch --level max --standby 1 -- bash -c 'seq 20 | "
                          "xargs -P4 -I{} static launch >/dev/null; sleep 0.5;"
                          "pgrep -c -s 0 gpufast-standby; stat -c %%a ${GPUFAST_BATCH#*:}'")
                          .out;
    ck_assert_str_eq(out, "1\n700\n");
}

TEST(a_process_from_outside_the_batch_gets_no_standby)
{
    const char *err = run("gpufast batch --level max -- bash -c 'static launch; sleep 0.3; export "
                          "-p >part; mv part variables; " UNTIL("[ -e over ]") "' & " UNTIL(
                              "[ -e variables ]") "(. ./variables; GPUFAST_LOG=1 static launch); "
                                                  "touch over; wait")
                          .err;
    assert_has(err, "standby: skipped: the batch's server does not answer");
}

static const char *const UNFIT[][2] = {{"SIM_EXCLUSIVE=1", "exclusive"},
                                       {"SIM_MPS=1", "under MPS"},
                                       {"SIM_OTHERS_MIB=13000", "short of memory"}};

TABLE_TEST(there_are_none_where_they_would_be_in_the_way, ROWS(UNFIT))
{
    char *script = NULL;
    ck_assert_int_gt(
        asprintf(&script, "export %s; static launch; sleep 0.5; static launch", UNFIT[_i][0]), 0);
    assert_has(strstr(strstr(alike(script, 0).err, "standby: ") + 1, "standby: "), UNFIT[_i][1]);
}

TEST(they_step_aside_for_a_job_that_needs_the_whole_card)
{
    assert_has(
        alike("export SIM_CARD_FILE=$PWD/card; warm static launch; stripped hold:15800", -1).out,
        "hold:15800 = 0");
    assert_has(alike("export SIM_CARD_FILE=$PWD/card; warm static launch; shared free-mib", -1).out,
               "free-mib = 15884");
}

TEST(a_job_in_the_background_outlives_the_batch)
{
    in_batch("warm static launch count count; static launch 'sh:touch began; sleep 0.5' 'sh:touch "
             "ended' & " UNTIL("[ -e began ]"));
    ck_assert_int_eq(run(UNTIL("[ -e ended ]") "ls ended").status, 0);
}
