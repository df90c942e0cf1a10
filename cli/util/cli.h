/* What every part of the command uses. */
#pragma once

#include "common/base.h"
#include <stdio.h>

enum { STATUS_FAULT = 1, STATUS_USAGE = 2, STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

_Noreturn void quit(int status, const char *format, ...) PRINTF_LIKE(2);
void warning(const char *format, ...) PRINTF_LIKE(1);

/* The command is short-lived: what these give lasts until it ends, and no memory ends it. */
void *must(void *memory);
char *text_of(const char *format, ...) PRINTF_LIKE(1);
char *text_append(const char *text, const char *between, const char *more);

/* The path of `name` in the folder of `file`. */
char *path_beside(const char *file, const char *name);

/* A list of strings that ends with NULL. The empty one is all zeros. */
struct list {
    char **items;
    size_t count;
};

#define WORDS(...) ((char *[]){__VA_ARGS__, NULL})
struct list list_of(char *const *first, char *const *second); /* either may be NULL */
void list_add(struct list *list, const char *item);
void list_extend(struct list *list, char *const *items);

/* A file that the user asked for. A bad path shows before the work, and old content stays until
 * there is new. */

/* Ends the command if `path` could not be written. Gives `path`. */
const char *output_checked(const char *path);

/* "-" is stdout. Both end the command on a failure. */
FILE *output_open(const char *path);
void output_close(FILE *file, const char *path);

/* Whether files can be made in the folder, once it has been made itself. */
bool can_write_in(const char *folder);

void remove_tree(const char *folder);

enum style { BOLD = 1, RED = 31, GREEN, YELLOW, BLUE, MAGENTA, CYAN };

/* Colour for stdout, and the progress bar: each only on a terminal. */
const char *styled(enum style style, const char *text);
void progress_start(int steps);
void progress_step(const char *label);
void progress_end(void);
