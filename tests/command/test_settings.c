#include "support.h"

#include "common/settings/settings.h"

#include <stdlib.h>
#include <unistd.h>

static struct settings with(const char *name, const char *value)
{
    struct settings read;
    setenv(name, value, 1);
    settings_read(&read, environ);
    unsetenv(name);
    return read;
}

TEST(values_are_taken_as_people_type_them)
{
    const char *const switches[] = {"off", " ON ", "0", "1\r", "False", "true", "NO", "\tyes"};
    for (int i = 0; i < ROWS(switches); i++) {
        ck_assert_int_eq(with("GPUFAST", switches[i]).enabled, i % 2);
        ck_assert_int_eq(with("GPUFAST", switches[i]).rejected, 0);
    }
    ck_assert(with("GPUFAST", " ").enabled);
    ck_assert_int_eq(with("GPUFAST_DEFER", "Shared").defer, DEFER_SHARED);
    ck_assert_int_eq(with("GPUFAST_EXIT", "hand-off").exit, EXIT_HANDOFF);
    ck_assert_int_eq(with("GPUFAST_EXIT", "off").exit, EXIT_DRIVER);
    ck_assert_int_eq(with("GPUFAST_LOG", "1").log, LOG_SUMMARY);
    ck_assert_int_eq(with("GPUFAST_CARDS", "ALL").cards, CARDS_ALL);
    ck_assert_uint_eq(with("GPUFAST_CARDS", "0, 2 4-6,").card_list, 0x75);
    ck_assert_uint_eq(with("GPUFAST_CARDS", "63").card_list, 1ULL << 63);
}

TEST(quotes_are_taken_off)
{
    ck_assert(!with("GPUFAST", "\"off\"").enabled);
    ck_assert_int_eq(with("GPUFAST_LEVEL", " ' Fast ' ").level, LEVEL_FAST);
    ck_assert_int_eq(with("GPUFAST_KEEP", "\"\"").given, 0);
    ck_assert_int_ne(with("GPUFAST", "\"off'").rejected, 0);
}

static const struct {
    const char *text;
    int64_t milliseconds;
} TIMES[] = {
    {"30", 30000},        {"0.5", 500},       {"500 ms", 500},
    {"1d", 86400000},     {"1h30m", 5400000}, {"1h 30 min 5s", 5405000},
    {"00:10:00", 600000}, {"10:30", 630000},  {"1-00:00:01", 86401000},
    {"367d", -1},         {"1h30", -1},       {"1:60", -1},
    {"1:", -1},           {"1:2:", -1},       {"1:2:3:4", -1},
    {"-1", -1},           {"h", -1},          {"", -1},
};

TABLE_TEST(times_are_taken_as_people_type_them, ROWS(TIMES))
{
    int64_t milliseconds = -1;
    ck_assert_int_eq(duration_parse(TIMES[_i].text, &milliseconds), TIMES[_i].milliseconds >= 0);
    ck_assert_int_eq(milliseconds, TIMES[_i].milliseconds);
}

TEST(a_program_list_takes_any_separator)
{
    const char *const lists[] = {"a,b*",         "a b*", "a; b*;", "a:b*", "/opt/a:/opt/big",
                                 "b[[:alpha:]]g"};
    for (int i = 0; i < ROWS(lists); i++)
        ck_assert_msg(globs_match(lists[i], "big") && !globs_match(lists[i], "c"), "%s", lists[i]);
    ck_assert(globs_match("x, my app", "my app"));
}

TEST(the_log_says_when_a_gpu_program_is_excluded)
{
    const char *err =
        run("export GPUFAST_LOG=1 " SHIM
            "; GPUFAST_ONLY=python3 sh -c 'static launch; ls'; GPUFAST_SKIP=shared shared launch")
            .err;
    assert_has(err, "static: the shim is off: GPUFAST_ONLY does not name it\n");
    assert_has(err, "shared: the shim is off: GPUFAST_SKIP names it\n");
    ck_assert_int_eq(occurrences(err, "\n"), 2);
}

/* For printf's %b. The first is as release 0.1.0's tune wrote it. */
static const char *const FILES[][2] = {
    {"# From gpufast tune. Source this, and use gpufast run or load the module.\nexport "
     "A='it'\\\\''s??mine'\nexport B=1\n",
     "it's??mine|1"},
    {"\\xef\\xbb\\xbfA = two words # why\r\n\r\n  export\tB=\"a \\\\\"b\\\\\" #c\"\r\n",
     "two words|a \"b\" #c"},
    {"A=$(touch ran) B='two\nlines'", "$(touch ran)|two\nlines"},
    {"\\xff\\xfeA\\0=\\0x\\0\r\\0\n\\0B\\0=\\0", "x|"},
};

TABLE_TEST(a_settings_file_is_read_as_people_save_it, ROWS(FILES))
{
    setenv("CONTENT", FILES[_i][0], 1);
    run("printf %%b \"$CONTENT\" >file");
    ck_assert_str_eq(
        run("gpufast run --env-file file -- sh -c 'printf \"%%s|%%s\" \"$A\" \"$B\"; ls ran'").out,
        FILES[_i][1]);
}

static const char *const BAD_FILES[][2] = {
    {"printf 'A=1\\nrm -rf x\\n'", "line 2: this is not NAME=VALUE"},
    {"echo 'A=\"open'", "line 1: a quote is not closed"},
    {"echo GPUFAST_EXIT=soon", "takes auto, handoff"},
    {"echo GPUFAST_EXTI=auto", "no such setting"},
    {"head -c 9 /dev/zero", "it is not text"},
    {"yes A=1", "over 1 MiB"},
};

TABLE_TEST(a_bad_settings_file_is_refused_with_the_cause, ROWS(BAD_FILES))
{
    struct result result = run("gpufast batch --env-file <(%s) -- echo ran", BAD_FILES[_i][0]);
    assert_has(result.err, BAD_FILES[_i][1]);
    ck_assert(result.status == 2 && !*result.out);
}

TEST(options_win_over_the_file_and_the_stock_arm_gets_none_of_it)
{
    run("printf 'GPUFAST_EXIT=reset\\nGPUFAST_DEFER=off\\nQUEUES=1' >file; gpufast ab -r 2 -w 0 "
        "--back-to-back 0 --breakdown 0 "
        "--exit driver --env-file file -- sh -c 'echo $GPUFAST_EXIT$GPUFAST_DEFER$QUEUES. >>seen'");
    ck_assert_str_eq(read_file("seen", NULL), ".\ndriveroff1.\ndriveroff1.\n.\n");
}

TEST(inherited_settings_are_named)
{
    struct result result = run("export GPUFAST_ONLY=static CUDA_DEVICE_MAX_CONNECTIONS=1 "
                               "CUDA_HOME=/x; gpufast doctor --log 1 | grep inherited;"
                               "gpufast ab -r 2 --log 0 true >/dev/null; gpufast tune -r 2 --try "
                               "reset static count >/dev/null");
    assert_has(result.out, "GPUFAST_ONLY=static");
    assert_lacks(result.out, "GPUFAST_LOG");
    ck_assert_int_eq(occurrences(result.err, "CUDA_DEVICE_MAX_CONNECTIONS=1"), 2);
    assert_lacks(result.err, "CUDA_HOME");
}

static const char *const BAD_LISTS[] = {"-1", "64", "3-1", "0,x", "1.5", "0-99999999999999999999"};

TABLE_TEST(a_bad_list_keeps_the_default, ROWS(BAD_LISTS))
{
    struct settings read = with("GPUFAST_CARDS", BAD_LISTS[_i]);
    ck_assert_int_ne(read.rejected, 0);
    ck_assert_int_eq(read.cards, CARDS_USED);
    ck_assert_uint_eq(read.card_list, 0);
}

TEST(a_bad_value_gets_one_line_in_a_gpu_process)
{
    const char *err = same("GPUFAST_EXIT=%n%s", "static set:0 launch").err;
    assert_has(err, "GPUFAST_EXIT takes auto, handoff, reset or driver");
    ck_assert_int_eq(occurrences(err, "\n"), 1);
}

TEST(the_master_switch_leaves_the_calls_as_they_were)
{
    const char *steps = "static select-all launch open:libplugin.so plugin";
    ck_assert_str_eq(run("%s", steps).calls,
                     run("GPUFAST=0 GPUFAST_CARDS=all " SHIM "%s", steps).calls);
}

TEST(the_manual_names_every_setting)
{
    for (const struct setting *setting = SETTINGS; setting->name; setting++)
        ck_assert_msg(run("grep -q '`%s`' $SOURCE/docs/settings.md", setting->name).status == 0,
                      "%s", setting->name);
}
