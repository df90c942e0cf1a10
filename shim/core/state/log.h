/* Lines on stderr. Each is formatted on the stack and written at once, past the program's stdio. */
#pragma once

#include "shim/core/state/config.h"

/* Writes at this GPUFAST_LOG level or a higher one, so LOG_OFF writes always. */
void log_at(enum log_level level, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A template or a waiting standby has no stderr, so its lines go to a file in the batch's folder.
 */
void log_in_background(bool is_so);

/* Warns of each bad value, once in a process. */
void log_bad_settings(void);

/* For a program that has loaded a GPU library: says once if its name has turned the shim off. */
void log_exclusion(void);

/* Warns of each card that the setting names and the program does not see. */
void log_absent_cards(const char *setting, card_set named, int card_count);

#define log_warning(...) log_at(LOG_OFF, __VA_ARGS__)
#define log_summary(...) log_at(LOG_SUMMARY, __VA_ARGS__)
#define log_debug(...) log_at(LOG_DEBUG, __VA_ARGS__)
