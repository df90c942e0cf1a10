#include "cli/util/cli.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void tell(const char *prefix, const char *format, va_list arguments)
{
    fflush(stdout);
    fputs(prefix, stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void quit(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell("gpufast: ", format, arguments);
    va_end(arguments);
    exit(status);
}

void warning(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tell("gpufast: warning: ", format, arguments);
    va_end(arguments);
}

void *must(void *memory)
{
    if (!memory)
        quit(STATUS_FAULT, "out of memory");
    return memory;
}

char *text_of(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return must(length < 0 ? NULL : text);
}

void list_add(struct list *list, const char *item)
{
    list->items = must(realloc(list->items, (list->count + 2) * sizeof *list->items));
    list->items[list->count++] = (char *)item;
    list->items[list->count] = NULL;
}

void list_extend(struct list *list, char *const *items)
{
    for (; items && *items; items++)
        list_add(list, *items);
}
