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

static const char *const BAD_LISTS[] = {"-1", "64", "3-1", "0,x", "1.5", "0-99999999999999999999"};

TABLE_TEST(a_bad_list_keeps_the_default, ROWS(BAD_LISTS))
{
    struct settings read = with("GPUFAST_CARDS", BAD_LISTS[_i]);
    ck_assert_int_ne(read.rejected, 0);
    ck_assert_int_eq(read.cards, CARDS_USED);
    ck_assert_uint_eq(read.card_list, 0);
}
