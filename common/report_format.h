/* What the writer of GPUFAST_REPORT's lines and their readers agree on; see docs/report.md. */
#pragma once

#include <stddef.h>

enum { REPORT_FORMAT = 1, MAX_COUNTED_STREAMS = 32 };
#define REPORT_NOT_CALLED_FOR "not called for"

/* The fields of "usage" that come from a struct profile. A flag has its name, its member, and the
 * value from which on it is true. */
/* clang-format off */
#define USAGE_COUNTS(X) X(streams) X(streams_created) X(copy_streams) X(default_streams)
#define USAGE_FLAGS(X) \
    X("graphs", graphs, 1) X("own_contexts", own_contexts, 1) X("unseen_calls", unseen_calls, 1) \
    X("waits_on_memory", waits_on_memory, 1) X("communicates", could_communicate, 1) \
    X("forks_first", forks_first, 1) X("changes_variables_first", changes_variables, 1) \
    X("writes_variables_first", writes_variables, WRITES_ANY) X("own_driver", own_driver, 1) \
    X("closes_descriptors", closes_descriptors, 1) X("enters_namespaces", enters_namespaces, 1)
/* clang-format on */

/* JSON must be UTF-8, and a file's name need not be. Gives the length of the well-formed character
 * that `text` starts with, or 0. */
static inline size_t utf8_length(const char *text)
{
    const unsigned char *bytes = (const unsigned char *)text;
    unsigned lead = bytes[0];
    if (lead < 0x80)
        return 1;
    if (lead < 0xc2 || lead > 0xf4)
        return 0;
    /* The second byte's range rules out overlong forms, surrogates and what is past U+10FFFF. */
    unsigned low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    unsigned high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
    size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    for (size_t i = 1; i < length; i++, low = 0x80, high = 0xbf)
        if (bytes[i] < low || bytes[i] > high)
            return 0;
    return length;
}
