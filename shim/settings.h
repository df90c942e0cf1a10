/* The GPUFAST_* variables: one table for the parser, the messages and the command. */
#ifndef GPUFAST_SETTINGS_H
#define GPUFAST_SETTINGS_H

#include "base.h"

enum defer_mode { DEFER_OFF, DEFER_ON, DEFER_SHARED };
enum cards_mode { CARDS_USED, CARDS_ALL, CARDS_LIST };
enum exit_mode { EXIT_AUTO, EXIT_HANDOFF, EXIT_RESET, EXIT_DRIVER };
enum log_level { LOG_OFF, LOG_SUMMARY, LOG_DEBUG };

struct settings {
    bool enabled;
    enum defer_mode defer;
    enum cards_mode cards;
    card_set card_list;
    enum exit_mode exit;
    enum log_level log;
    uint32_t rejected; /* bit i: SETTINGS[i] had a bad value */
};

struct setting {
    const char *name;
    const char *fallback;
    const char *accepts;
    bool (*parse)(const char *value, struct settings *out);
};

/* Ends with a row that has no name. */
extern const struct setting SETTINGS[];

/* Applies one value as the user typed it. A bad one changes nothing and gives false. */
bool setting_apply(const struct setting *setting, const char *text, struct settings *out);

void settings_read(struct settings *out);

/* This process's settings, read at the first call. */
const struct settings *settings(void);

#endif
