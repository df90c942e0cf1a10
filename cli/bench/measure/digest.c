#include "cli/bench/measure/digest.h"

#include <inttypes.h>

enum { SHOWN = 100 };

static size_t least(uint64_t one, uint64_t other)
{
    return one < other ? one : other;
}

void digester_start(struct digester *digester, struct patterns ignored)
{
    digester->digest.hash = 0;
    digester->digest.size = 0;
    digester->ignored = ignored;
    digester->line_size = 0;
}

/* A word at a time, so that the reader keeps up with the program that it times. */
static void hash_block(struct digester *digester, size_t size)
{
    struct digest *digest = &digester->digest;
    if (digest->size <= DIGEST_BLOCK)
        memcpy(digest->head, digester->block, size);
    uint64_t hash = digest->hash;
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word = 0;
        if (size - at >= sizeof word)
            memcpy(&word, digester->block + at, sizeof word);
        else
            memcpy(&word, digester->block + at, size - at);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 29;
    }
    digest->hash = hash;
}

static void keep(struct digester *digester, const char *bytes, size_t size)
{
    while (size) {
        size_t used = digester->digest.size % DIGEST_BLOCK;
        size_t taken = least(size, DIGEST_BLOCK - used);
        memcpy(digester->block + used, bytes, taken);
        digester->digest.size += taken;
        if (used + taken == DIGEST_BLOCK)
            hash_block(digester, DIGEST_BLOCK);
        bytes += taken;
        size -= taken;
    }
}

static void end_line(struct digester *digester)
{
    size_t size = digester->line_size;
    size_t length = size;
    while (length && (digester->line[length - 1] == '\n' || digester->line[length - 1] == '\r'))
        length--;
    digester->line[size] = '\0';
    digester->line_size = 0;
    for (size_t i = 0; i < digester->ignored.count; i++) {
        regmatch_t range = {0, (regoff_t)length};
        if (regexec(&digester->ignored.each[i], digester->line, 1, &range, REG_STARTEND) == 0)
            return;
    }
    keep(digester, digester->line, size);
}

void digester_add(struct digester *digester, const char *bytes, size_t size)
{
    if (!digester->ignored.count) {
        keep(digester, bytes, size);
        return;
    }
    for (size_t i = 0; i < size; i++) {
        digester->line[digester->line_size++] = bytes[i];
        if (bytes[i] == '\n' || digester->line_size == DIGEST_BLOCK)
            end_line(digester);
    }
}

const struct digest *digester_finish(struct digester *digester)
{
    end_line(digester);
    hash_block(digester, digester->digest.size % DIGEST_BLOCK);
    return &digester->digest;
}

/* The line from `start` on, made safe for a terminal. */
static const char *excerpt(const struct digest *digest, size_t start)
{
    size_t end = least(digest->size, DIGEST_BLOCK);
    if (start >= end)
        return "(the end)";
    char shown[SHOWN + 1] = "";
    for (size_t i = 0; i < SHOWN && start + i < end && digest->head[start + i] != '\n'; i++) {
        unsigned char byte = (unsigned char)digest->head[start + i];
        shown[i] = (char)(byte < ' ' || byte == 0x7f ? '?' : byte);
    }
    return text_of("%s", shown);
}

const char *digest_difference(const struct digest *one, const char *one_name,
                              const struct digest *other, const char *other_name)
{
    if (one->hash == other->hash && one->size == other->size)
        return NULL;
    size_t common = least(least(one->size, other->size), DIGEST_BLOCK);
    size_t at = 0;
    size_t start = 0;
    size_t line = 1;
    for (; at < common && one->head[at] == other->head[at]; at++)
        if (one->head[at] == '\n') {
            start = at + 1;
            line++;
        }
    if (at == DIGEST_BLOCK)
        return text_of("past the first 64 KiB\n    %s: %" PRIu64 " bytes\n    %s: %" PRIu64
                       " bytes",
                       one_name, one->size, other_name, other->size);
    if (at - start > SHOWN / 2)
        start = at - SHOWN / 2;
    return text_of("at line %zu\n    %s: %s\n    %s: %s", line, one_name, excerpt(one, start),
                   other_name, excerpt(other, start));
}
