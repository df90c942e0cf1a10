/* What every part of the command uses. */
#ifndef GPUFAST_CLI_H
#define GPUFAST_CLI_H

#include "common/base.h"

enum { STATUS_FAULT = 1, STATUS_USAGE = 2, STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))

_Noreturn void quit(int status, const char *format, ...) PRINTF_LIKE(2);
void warning(const char *format, ...) PRINTF_LIKE(1);

/* The command is short-lived: what these give lasts until it ends, and no memory ends it. */
void *must(void *memory);
char *text_of(const char *format, ...) PRINTF_LIKE(1);

/* A list of strings that ends with NULL. The empty one is all zeros. */
struct list {
    char **items;
    size_t count;
};

void list_add(struct list *list, const char *item);
void list_extend(struct list *list, char *const *items);

#endif
