/* Text that is put together in a fixed buffer, since a signal handler cannot use stdio or malloc.
 */
#ifndef GPUFAST_SHIM_CORE_STATE_TEXT_H
#define GPUFAST_SHIM_CORE_STATE_TEXT_H

#include "common/base.h"

struct text {
    char *bytes;
    size_t room;
    size_t length; /* past `room` once something did not fit */
};

void text_add(struct text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
