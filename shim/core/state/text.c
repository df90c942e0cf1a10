#include "shim/core/state/text.h"

#include <stdarg.h>
#include <stdio.h>

void text_add(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (text->length < text->room)
        text->length += (size_t)vsnprintf(text->bytes + text->length, text->room - text->length,
                                          format, arguments);
    va_end(arguments);
}
