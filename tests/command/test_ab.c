#include "support.h"

#include <stdlib.h>

#define AB "gpufast ab -r 2 -w 0 --back-to-back 0 --breakdown 0 "
#define IN_SHIM "${LD_PRELOAD:+shim}"

TEST(arms_alternate_after_the_warm_ups)
{
    run(AB "-r 4 -w 1 -- sh -c 'echo -n " IN_SHIM ". >>order'");
    ck_assert_str_eq(read_file("order", NULL), ".shim..shim.shim..shim...shim.");
}

TEST(the_stock_arm_has_no_trace_of_a_loaded_module)
{
    run("GPUFAST_LOG=debug LD_PRELOAD=\"libneighbour.so $SHIM\" " AB "--exit reset -- "
        "sh -c 'env | grep -E \"^(GPUFAST|LD_PRELOAD)\" | sort | xargs >>seen'");
    const char *seen = read_file("seen", NULL);
    ck_assert_int_eq(strncmp(seen, "LD_PRELOAD=libneighbour.so\nGPUFAST_EXIT=reset", 45), 0);
    ck_assert_int_eq(occurrences(seen, "libgpufast.so:libneighbour.so\n"), 2);
}

TEST(the_report_and_the_exports_hold_the_figures)
{
    struct result result =
        run("SIM_INIT_MS=20 SIM_CONTEXT_MS=20 " AB "--back-to-back 2 --breakdown 1 "
            "--export-json a.json --export-markdown a.md -- static set:0 launch");
    ck_assert_int_eq(result.status, 0);
    const char *const parts[] = {"Simulated card 0", "median",           "back to back",
                                 "CPU time",         "peak RSS",         "waiting for contexts",
                                 "own timers",       "stdout: the same", "95% interval"};
    for (int i = 0; i < ROWS(parts); i++)
        assert_has(result.out, parts[i]);
    assert_lacks(result.out, "\033");
    ck_assert_str_eq(result.err, "");
    assert_json("a.json", ".complete and .gpu.cards[0].name == \"Simulated card 0\"");
    assert_json("a.json", ".results | length == 2 and all([.mean, .stddev, .median, .user, .system,"
                          ".min, .max] | all(type == \"number\"))");
    assert_json("a.json", ".results | all(.exit_codes == [0, 0] and .min == (.times | min) and "
                          ".phases.driver_start >= 0.02 and .back_to_back.runs == 2)");
    assert_json("a.json",
                ".results[1] | .mechanisms.defer.applied and .speedup.low < .speedup.high");
    assert_has(read_file("a.md", NULL), "\n| gpufast | ");
}

TEST(the_stock_arms_breakdown_leaves_pinned_memory_to_the_driver)
{
    struct result result = run(AB "--breakdown 1 --pinned off -- static pin:64");
    assert_has(result.calls, "cuMemHostAlloc");
    assert_lacks(result.calls, "cuMemHostRegister");
}

TEST(the_breakdown_sums_over_the_processes)
{
    run("SIM_INIT_MS=100 " AB "--breakdown 1 --export-json a.json -- sh -c '%s; %s'",
        "static count sleep:50", "static count sleep:50");
    assert_json("a.json", ".results[0].phases | .driver_start >= 0.2 and .work >= 0.1");
}

TEST(a_real_ctest_run_is_the_same)
{
    struct result result =
        run("printf 'add_test(t%%s static launch)\\n' 1 2 >CTestTestfile.cmake; SIM_EXIT_MS=100 " AB
            "-- ctest");
    assert_has(result.out, "stdout: the same");
    ck_assert_int_eq(result.status, 0);
}

TEST(users_text_stays_text_in_the_exports)
{
    run(AB "--variant 'A=\"x|y z\"' -n '<b>|\"' --export-json a.json --export-markdown a.md -- "
           "true $'a\\n`b`\\xff'");
    assert_json("a.json", ".results[2] | .arm == \"<b>|\\\"\" and .settings == [\"A=x|y z\"]");
    assert_has(read_file("a.md", NULL), "| \\<b\\>\\|\" |");
    assert_has(read_file("a.md", NULL), "'a \\`b\\`");
}

static const struct {
    const char *arguments;
    int status;
    const char *said;
} COMPARISONS[] = {
    {"-- sh -c 'echo a; echo b" IN_SHIM "'", 1,
     "DIFFERS at line 2\n    stock: b\n    gpufast: bshim"},
    {"-- date +%N", 0, "stdout: not comparable"},
    {"--ignore '^[0-9]+$' -- sh -c 'date +%N; echo a'", 0, "stdout: the same"},
    {"--ignore '^[0-9]+$' -- sh -c 'date +%N; echo a" IN_SHIM "'", 1, "stdout: DIFFERS"},
    {"-- sh -c 'seq 99999; echo " IN_SHIM "'", 1, "past the first 64 KiB"},
    {"-- sh -c 'date +%N; echo a" IN_SHIM "'", 1,
     "DIFFERS at line 2\n    stock: a\n    gpufast: ashim"},
    {"-- sh -c 'date +%N; echo a'", 0, "1 line is not comparable, and the others the same"},
    {"-- sh -c 'echo Passed 0.${#LD_PRELOAD} sec'", 0,
     "stdout: the same\n    1 timing was set aside"},
    {"-- sh -c 'echo Passed 0.${#LD_PRELOAD} sec, energy 1.${#LD_PRELOAD}'", 1,
     "DIFFERS at line 1"},
    {"-- sh -c 'echo a; echo " IN_SHIM " | grep .; true'", 1, "stock: (the end)"},
    {"-- sh -c 'seq 30 | shuf'", 0, "in an order that varies"},
    {"-- sh -c '(seq 30; echo " IN_SHIM ") | shuf'", 1, "by more than the order"},
    {"-- sh -c 'printf \"\\0 ${#LD_PRELOAD} ms\"'", 1, "DIFFERS"},
    {"--shell bash -- 'echo {a,b} | grep -q \"a b\"'", 0, "exit status: the same"},
    {"--shell 'true | true'", 0, "exit status: the same"},
    {"--show-output -- echo shown", 0, "shown\nshown\nshown\nshown\n"},
    {"--time-unit microsecond -- true", 0, " µs, mean "},
    {"--variant A=b -n =x --export-csv - -- true 'a\"b'", 0, "format\n\"true 'a\"\"b'\",0."},
    {"--variant A=b -n =x --export-csv - -- true", 0, ",\"'=x\",first,"},
    {"--compare f -- sh -c 'echo a >f'", 0, "f: the same"},
    {"--compare f -- sh -c 'echo " IN_SHIM " >f'", 1, "f: DIFFERS"},
    {"--compare f -- sh -c '[ $LD_PRELOAD ] || echo a >f'", 1, "did not write this file"},
    {"--compare typo -- true", 0, "no run wrote it"},
    {"-i -- sh -c 'exit 3'", 0, "exit status: the same"},
    {"-i -- sh -c '[ $LD_PRELOAD ]'", 1, "exit status: DIFFERS"},
    {"--input /etc/passwd -- grep -q root", 0, "exit status: the same"},
    {"--input /dev/stdin -- grep -q root </etc/passwd", 0, "exit status: the same"},
    {"--input - -- grep -q root < <(echo root)", 0, "exit status: the same"},
    {"--prepare 'echo echo $1 >bare; chmod +x bare' -- ./bare", 0, "stdout: the same"},
};

TABLE_TEST(results_are_compared, ROWS(COMPARISONS))
{
    struct result result = run(AB "%s", COMPARISONS[_i].arguments);
    assert_has(result.out, COMPARISONS[_i].said);
    ck_assert_int_eq(result.status, COMPARISONS[_i].status);
}

TEST(a_compared_file_that_no_run_writes_is_left_as_it_was)
{
    assert_has(run("echo keep >f; touch -d 2020-01-02 f; " AB
                   "--compare f -- sh -c 'date -r f +%%F >>dates'; cat f; uniq dates")
                   .out,
               "\nkeep\n2020-01-02\n");
    ck_assert_ptr_null(strstr(read_file("dates", NULL), "1970"));
}

TEST(the_cpu_time_includes_what_a_run_leaves_behind)
{
    run(AB "--export-json a.json -- sh -c "
           "'timeout --foreground 0.5 yes >/dev/null 2>&1 &'");
    assert_json("a.json", "all(.results[]; .user + .system > 0.05)");
}

TEST(a_gigabyte_of_output_needs_no_memory)
{
    struct result result = run("ulimit -v 100000; " AB "-- head -c 1G /dev/zero");
    assert_has(result.out, "stdout: the same");
}

static const char *const FAILURES[][2] = {
    {"-- sh -c 'seq 9999 >&2; exit 7'", "status 7 in arm 'stock'; the end of its stderr"},
    {"-- sh -c 'seq 9999 >&2; exit 7'", "9998\n9999\n"},
    {"-- sh -c '[ ! $LD_PRELOAD ] || kill -SEGV $$'", "status 139 in arm 'gpufast'"},
    {"-- sh -c 'kill -ABRT $$'", "was killed by SIGABRT"},
    {"-- sh -c 'echo why; false'", "the end of its stdout:\nwhy\n"},
    {"'sleep 1 | cat'", "add --shell sh"},
    {"-- grep -q . < <(echo lost)", "add --input -"},
    {"-i -- no-such-program", "status 127"},
    {"--timeout 100ms -- sleep 60", "took over 100.0 ms"},
    {"--prepare 'echo oops; false' -- true", "--prepare ended with status 1"},
    {"--timeout 100ms --prepare 'sleep 60' -- true", "--prepare took over 100.0 ms"},
    {"--setup false -- true", "--setup ended with status 1"},
};

TABLE_TEST(a_failure_stops_the_run, ROWS(FAILURES))
{
    struct result result = run(AB "%s", FAILURES[_i][0]);
    ck_assert_int_eq(result.status, 1);
    assert_has(result.err, FAILURES[_i][1]);
}

TEST(a_variants_server_lives_in_its_own_turns_only)
{
    struct result result =
        run(AB "--variant 'GPUFAST=off ARM=served' -s 'setsid sleep 600 & echo $! >pid' "
               "-c 'echo $ARM >>cleaned' -- sh -c "
               "'kill -0 $(cat pid) && echo $ARM-" IN_SHIM " >>seen; true'; kill -0 $(cat pid)");
    ck_assert_int_ne(result.status, 0);
    ck_assert_str_eq(read_file("seen", NULL), "served-\nserved-\nserved-\nserved-\n");
    ck_assert_str_eq(read_file("cleaned", NULL), "served\nserved\n");
}

TEST(no_run_meets_the_last_ones_helper)
{
    run(AB "-r 3 -- sh -c 'ls busy >>met; touch busy; (sleep 0.1; rm busy) >&- 2>&- &'");
    ck_assert_str_eq(read_file("met", NULL), "");
}

TEST(other_gpu_processes_get_a_warning)
{
    struct result result = run("static count 'sh:" AB "true'");
    assert_has(result.err, "other processes use the GPU ('static (");
}

TEST(ctrl_c_prints_what_was_measured_and_leaves_nothing)
{
    struct result result = run(
        AB
        "-r 9 -c 'touch cleaned' --export-json a.json -- sh -c 'echo >>runs; "
        "[ $(wc -l <runs) -lt 6 ] || { rm cleaned; setsid sleep 600 & echo $! >pid; "
        "kill -INT $PPID; wait; }'; echo status $?; ls cleaned; kill -0 $(cat pid) || echo gone");
    assert_has(result.out, "(3 runs)");
    assert_has(result.out, "status 130\ncleaned\ngone\n");
    assert_json("a.json", ".complete == false");
}

TEST(children_from_before_an_exec_are_left_alone)
{
    ck_assert_int_eq(run("bash -c 'sleep 60 & echo $! >pid; exec " AB "true'; kill $(<pid)").status,
                     0);
}

static const char *const SIGNALS[] = {"QUIT", "USR1", "ALRM", "RTMIN", "KILL"};

TABLE_TEST(any_signal_ends_the_runs, ROWS(SIGNALS))
{
    struct result result =
        run("set -m; " AB "-- sh -c 'echo $$ >pid; exec sleep 600' & " UNTIL(
                "[ -s pid ]") "kill -%s $!; " UNTIL("! kill -0 $(<pid)") "kill $(<pid)",
            SIGNALS[_i]);
    ck_assert_int_eq(result.status, 1);
}

TEST(a_run_can_use_the_terminal)
{
    const char *out = run("timeout 60 script -qec '" AB
                          "-- sh -c \"stty sane </dev/tty\"; echo status $?' /dev/null")
                          .out;
    assert_has(out, "status 0");
    out =
        run("timeout 60 script -qec 'bash -mc \"" AB "-- stty -F /dev/tty sane & wait\"' /dev/null")
            .out;
    assert_has(out, "needs the terminal");
}

TEST(a_terminal_gets_progress_and_colour_unless_refused)
{
    const char *line = "TERM=xterm NO_COLOR=%s script -qec '" AB "true' /dev/null";
    assert_has(run(line, "").out, "\033[1mstock");
    const char *plain = run(line, "1").out;
    assert_has(plain, "] 3/4, 0:00 left");
    assert_lacks(plain, "\033[1m");
}
