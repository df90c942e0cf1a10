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
