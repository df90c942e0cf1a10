/* The GPUFAST_* variables: one table for the parser, the messages and the command. */
#pragma once

#include "common/base.h"

#include <limits.h>

enum level { LEVEL_DEFAULT, LEVEL_FAST, LEVEL_MAX };
enum defer_mode { DEFER_OFF, DEFER_ON, DEFER_SHARED };
enum cards_mode { CARDS_USED, CARDS_ALL, CARDS_RANK, CARDS_LIST };
enum exit_mode { EXIT_AUTO, EXIT_HANDOFF, EXIT_RESET, EXIT_DRIVER };
enum sync_policy { SYNC_APP, SYNC_SPIN, SYNC_YIELD, SYNC_BLOCK, SYNC_ADAPTIVE };
enum pinned_mode { PINNED_OFF, PINNED_ON, PINNED_AUTO };
enum opencl_mode { OPENCL_OFF, OPENCL_NVIDIA, OPENCL_ALL };
enum copies_mode { COPIES_OFF, COPIES_ON, COPIES_AUTO };
enum queues_mode { QUEUES_ALL, QUEUES_LEARNED };
enum log_level { LOG_OFF, LOG_SUMMARY, LOG_DEBUG };

enum { MAX_GLOBS = 1024 };

/* Not a setting: the command puts here the pid of the parent of the program that it was given. */
#define LAUNCHER_VARIABLE "GPUFAST_LAUNCHER"

/* Beside the library, this file turns the shim off, whatever the variables say. */
#define SITE_OFF_FILE "gpufast.off"

struct settings {
    bool enabled;
    enum level level;
    enum defer_mode defer;
    enum cards_mode cards;
    card_set card_list;
    enum exit_mode exit;
    bool early;
    int64_t keep_ms;
    enum sync_policy sync;
    card_set sync_named; /* the cards that have a policy of their own, in sync_of */
    enum sync_policy sync_of[MAX_CARDS];
    enum opencl_mode opencl;
    enum pinned_mode pinned;
    enum queues_mode queues;
    enum copies_mode copies;
    bool kernels;
    bool quick_exit;
    char only[MAX_GLOBS];
    char skip[MAX_GLOBS];
    bool imports_ahead;
    char imports[MAX_GLOBS]; /* the modules that the user has named */
    enum log_level log;
    char report[PATH_MAX];   /* absolute, or "" */
    char profiles[PATH_MAX]; /* likewise */
    uint32_t given;    /* bit i: SETTINGS[i] has the user's value, which wins over the level */
    uint32_t rejected; /* bit i: it had a bad value */
};

struct setting {
    const char *name;
    const char *flag; /* the command's option for it */
    const char *fallback;
    const char *accepts;
    const char *meaning;
    bool (*parse)(const char *value, struct settings *out);
    const char *words; /* for a shell's completion, with "|" between; or NULL */
};

/* Ends with a row that has no name. */
extern const struct setting SETTINGS[];

const struct setting *setting_named(const char *name);

/* The position of these bytes among words that spaces divide, whatever their case; or -1. */
int index_in_words(const char *text, size_t size, const char *words);

#define DURATION_FORMS "a time up to a year, such as 30, 0.5, 500ms, 10m, 1h30m, 1d or 00:10:00"
bool duration_parse(const char *text, int64_t *milliseconds);

/* Applies one value as the user typed it. A bad one changes nothing and gives false. One
 * thread at a time: its buffers are static, to fit the smallest stack. */
bool setting_apply(const struct setting *setting, const char *text, struct settings *out);

/* From these NAME=VALUE entries; from none in a setuid process. */
void settings_read(struct settings *out, char *const *environment);

bool setting_is_given(const struct settings *settings, const char *name);

/* Whether the level is `fast` or `max`, and the user has left this setting to it. */
bool setting_follows_level(const struct settings *settings, const char *name);

extern const char *const LEVEL_NAMES[];

/* `globs` has commas, spaces, semicolons or colons between. A name with the last three also
 * matches. */
bool globs_match(const char *globs, const char *name);

/* What GPUFAST_SYNC means for each card. */
enum sync_policy sync_policy_of(const struct settings *settings, int card);
bool sync_policy_in_use(const struct settings *settings, enum sync_policy policy);

/* The context flags to use in the place of the program's. Invalid ones stay, to fail as before. */
unsigned sync_context_flags(const struct settings *settings, int card, unsigned flags);
