/* Users' text, made safe for where it goes. */
#pragma once

#include "common/base.h"

#include <jansson.h>

/* Bytes that are not UTF-8 become "?". NULL gives null. */
json_t *json_text(const char *text);
json_t *json_texts(char *const *texts);

/* What lies at a path of keys, such as "phases_us.work": else NULL, false or 0. */
json_t *json_at(const json_t *object, const char *path);
bool true_at(const json_t *object, const char *path);
double number_at(const json_t *object, const char *path);
double seconds_at(const json_t *object, const char *path); /* of a field in microseconds */
const char *text_at(const json_t *object, const char *path, const char *otherwise);

const char *shell_word(const char *word);
const char *shell_line(char *const *words);

/* NAME=VALUE words, with only each value quoted. */
const char *shell_assignments(char *const *assignments);

/* Fit for a table's cell too. */
const char *markdown_text(const char *text);

/* The NAME of NAME=VALUE, and the length of the variable's name that a text starts with. */
const char *name_in(const char *assignment);
size_t name_length(const char *text);

/* Such as "0,2". */
const char *cards_text(card_set cards);

/* Control characters become "?". */
const char *terminal_text(const char *text);

/* Such as "1.5 ms" or "2.31 s". */
const char *duration_text(double seconds);

/* Fixes that unit: "us", "ms" or "s", also spelt out. Gives false for another. */
bool duration_use_unit(const char *unit);

/* One field. A text that a spreadsheet would take for a formula gets an apostrophe in front. */
const char *csv_text(const char *text);

/* Such as "SIGSEGV". */
const char *signal_name(int number);
