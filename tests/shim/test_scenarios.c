/* The same results with the shim as without it. */
#include "support.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const WAYS[][2] = {
    {"", "static"},
    {"", "shared"},
    {"SIM_CARDS=3 SIM_GLOBAL_LOCK=1 GPUFAST_EXIT=reset", "static"},
    {"SIM_RUNTIME=11080 GPUFAST_EXIT=handoff", "shared"},
    {"GPUFAST=off", "stripped"},
};

TABLE_TEST(listed_scenarios_agree, ROWS(WAYS))
{
    char *list = run("grep '^[a-z]' $SOURCE/tests/scenarios.txt").out;
    setenv("SIM_CONTEXT_MS", "10", 1);
    ck_assert_int_gt(occurrences(list, "\n"), 40);
    for (const char *steps = strtok(list, "\n"); steps; steps = strtok(NULL, "\n")) {
        /* On a lazy runtime, the walks' driver calls race with the first use even in stock. */
        if (strstr(WAYS[_i][0], "11080") && strstr(steps, "random"))
            continue;
        char command[256];
        snprintf(command, sizeof command, "%s %s", WAYS[_i][1], steps);
        same(WAYS[_i][0], command);
    }
}

TABLE_TEST(every_flag_value_reads_back, 2)
{
    const char *loop = "for f in {0..255}; do %s static %s flags:$f getflags state:0 last; done";
    const char *first = _i ? "set:0" : "";
    setenv("SIM_CONTEXT_MS", "2", 1);
    const char *stock = run(loop, "", first).out;
    ck_assert_int_eq(occurrences(stock, "last = 0"), 128);
    ck_assert(strcmp(stock, run(loop, SHIM, first).out) == 0);
}

/* Each allocation must be on the card that its thread selected last. */
static void assert_cards_are_right(char *output)
{
    long selected = 0;
    int checked = 0;
    for (const char *line = strtok(output, "\n"); line; line = strtok(NULL, "\n")) {
        long result = strtol(strchr(line, '=') + 1, NULL, 10);
        if (strncmp(line, "set:", 4) == 0 && result == 0) {
            selected = strtol(line + 4, NULL, 10);
        } else if (strncmp(line, "malloc", 6) == 0 || strncmp(line, "getdev", 6) == 0) {
            ck_assert_int_eq(result, selected);
            checked++;
        }
    }
    ck_assert_int_gt(checked, 0);
}

TABLE_TEST(random_calls_on_threads_and_cards_agree, 40)
{
    char variables[128];
    char command[64];
    snprintf(variables, sizeof variables,
             "SIM_CARDS=%d SIM_CONTEXT_MS=%d SIM_GLOBAL_LOCK=%d GPUFAST_CARDS=%s", 2 + _i % 7,
             _i % 5, _i % 3 == 0, _i % 4 ? "used" : "all");
    snprintf(command, sizeof command, "%s random:%d", _i % 2 ? "static" : "shared", _i);
    assert_cards_are_right(same(variables, command).out);
}

TABLE_TEST(sanitizers_find_nothing, 2)
{
    setenv("SANITIZED", _i ? "thread" : "address", 1);
    /* setarch: gcc's sanitizers cannot cope with the widest address randomisation.
     * ThreadSanitizer cannot see the loader's locks. */
    const char *line =
        "echo race:ld-linux >unseen; export TSAN_OPTIONS=suppressions=$PWD/unseen;"
        "cd $BUILD/$SANITIZED; export SIM_CARDS=4 SIM_CONTEXT_MS=3 LD_LIBRARY_PATH=sim SIM_LOG=;"
        "for seed in {1..12}; do for program in static shared; do"
        "  GPUFAST_EXIT=$([ $seed -gt 6 ] && echo reset) setarch -R env LD_PRELOAD=./libgpufast.so "
        "  GPUFAST_LOG=summary sim/$program random:$seed set:0 pin:1 unpin || exit;"
        "done; done; for steps in 'launch fed' capture-beside-wait 'sleep:2 churn:9 launch' exit; "
        "do"
        "  GPUFAST_SYNC=adaptive GPUFAST_EARLY=on setarch -R env LD_PRELOAD=./libgpufast.so "
        "  sim/shared $steps || exit;"
        "done";
    struct result result = run("%s", line);
    assert_lacks(result.err, "Sanitizer");
    ck_assert_int_eq(result.status, 0);
    ck_assert_int_eq(occurrences(result.err, "defer: applied"), 24);
}

TEST(sanitizers_find_nothing_in_the_command)
{
    /* The command keeps its memory until it ends, so leaks are no finding. */
    struct result result = run(
        "export ASAN_OPTIONS=detect_leaks=0; g() { setarch -R $BUILD/address/gpufast \"$@\"; };"
        "p=$BUILD/address/sim/static; g doctor --json $p && g doctor $p && g run -- $p launch &&"
        "g ab -r 2 --compare f --ignore x --variant 'A=b' --export-json j --export-markdown m -- "
        "$p launch && g tune -r 2 -o t -- $p launch && g keep -d && g keep --stop");
    assert_lacks(result.err, "Sanitizer");
    assert_lacks(result.err, "runtime error");
    ck_assert_msg(result.status == 0, "%.2000s", result.err);
}

TEST(a_real_runtime_is_redirected_and_fails_alike)
{
    SKIP_UNLESS(run("command -v real-runtime").status == 0, "no libcudart_static.a");
    struct result result = same("", "real-runtime set:0 peek flags:4 last count malloc");
    assert_has(result.calls, "cuGetExportTable");
    /* Its first instruction is now the jump, ff 25. */
    assert_has(run(SHIM "real-runtime entry").out, "entry = 9727");
    same("LD_LIBRARY_PATH=", "real-runtime set:0 last flags:4 last");
}
