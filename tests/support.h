/* For the tests of pure code, in parts/. Each runs in an empty folder of its own. */
#pragma once

#include <check.h>
#include <stdbool.h>
#include <string.h>

#define ROWS(table) ((int)(sizeof(table) / sizeof((table)[0])))

/* A test adds itself to the suite that its file names. */
void add_test(const char *file, const char *name, const TTest *const *test, int first_row,
              int rows);
#define TABLE_TEST(name, rows)                                \
    static const TTest *name;                                 \
    __attribute__((constructor)) static void add_##name(void) \
    {                                                         \
        add_test(__FILE__, #name, &(name), 0, rows);          \
    }                                                         \
    START_TEST(name)
#define TEST(name) TABLE_TEST(name, 1)

/* Check knows no skips, so a test that cannot run on this machine says so and returns. */
void note_skip(const char *test, const char *why);
