/* Black-box tests run shell lines in a scratch folder, with the build's fixtures on PATH and the
 * simulated driver in place. $SHIM is the library, $BUILD its folder, $SOURCE the checkout, and
 * $HEADERS the folder of cuda.h. */
#ifndef SUPPORT_H
#define SUPPORT_H

#include <check.h>
#include <stdbool.h>
#include <string.h>

#define SHIM "LD_PRELOAD=$SHIM "
#define LOGGED "GPUFAST_LOG=summary " SHIM
#define UNTIL(condition) "for _ in {1..1000}; do " condition " && break; sleep 0.01; done; "
#define CONTAINER "unshare --map-root-user --pid --fork --mount-proc "
#define NEEDS_CONTAINER() SKIP_UNLESS(run(CONTAINER "true").status == 0, "no PID namespaces")
#define ROWS(table) ((int)(sizeof(table) / sizeof((table)[0])))

struct result {
    int status;
    char *out;
    char *err;
    char *calls; /* the simulated driver's log */
};

/* Fails the test if the simulated driver saw a violation. */
struct result run(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Runs `command` with and without the shim, expects the same, and gives the run with it. A run
 * that crashes or times out fails the test, unless it has the step kill, which asks for that. */
struct result same(const char *variables, const char *command);

/* The check behind that, for two runs that the test made itself. */
void assert_alike(const char *command, struct result stock, struct result shimmed);

/* Saves `source`, and compiles it with these arguments. */
void compile(const char *arguments, const char *source);

char *read_file(const char *path, size_t *size);
int occurrences(const char *text, const char *part);

#define assert_has(text, part) \
    ck_assert_msg(strstr(text, part), "\"%s\" is not in: %.1500s", part, text)
#define assert_lacks(text, part) \
    ck_assert_msg(!strstr(text, part), "\"%s\" is in: %.1500s", part, text)

/* `condition` is a jq filter. */
void assert_json(const char *path, const char *condition);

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

/* Ends the test, visibly, on a machine where it cannot run. */
#define SKIP_UNLESS(condition, why)   \
    do {                              \
        if (!(condition)) {           \
            note_skip(__func__, why); \
            return;                   \
        }                             \
    } while (0)
void note_skip(const char *test, const char *why);

#define NEEDS_HANDOFF() SKIP_UNLESS(orphans_are_reaped(), "PID 1 does not reap here")
bool orphans_are_reaped(void);

#endif
