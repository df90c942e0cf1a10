/* Small things that every part uses. */
#pragma once

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

#define EXPORT __attribute__((visibility("default")))
/* Initial-exec: the other models may call the loader, and allocate, on a thread's first use. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define DRIVER_SONAME "libcuda.so.1"

enum { MAX_CARDS = 64 };
/* For madvise: the first two from Linux 5.14 on, and the last from 6.1 on. */
enum { POPULATE_READ = 22, POPULATE_WRITE = 23, COLLAPSE = 25 };
typedef uint64_t card_set;
typedef void (*any_function)(void);

static inline void restore_errno(const int *saved)
{
    errno = *saved;
}

/* These declarations undo themselves at the end of their block, whichever way it is left. */
#define UNDONE_BY(function) __attribute__((cleanup(function), unused)) const
#define KEEP_ERRNO() UNDONE_BY(restore_errno) int saved_errno = errno

static inline sigset_t signal_set_of(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

static inline card_set card_bit(int card)
{
    return card >= 0 && card < MAX_CARDS ? (card_set)1 << card : 0;
}

static inline int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static inline double to_ms(int64_t ns)
{
    return (double)ns / 1e6;
}

#define HASH_START 0xcbf29ce484222325U

/* FNV-1a. A text's end counts too, so that "a", "b" and "ab", "" differ. */
static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) /* NOLINTNEXTLINE(clang-analyzer-core.Undef*): of a number */
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3U;
    return hash;
}

static inline uint64_t hash_text(uint64_t hash, const char *text)
{
    return hash_bytes(hash, text, strlen(text) + 1);
}

static inline bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Whether an entry of an environment gives `name` a value. `name` may be such an entry too. */
static inline bool assigns(const char *entry, const void *name)
{
    size_t length = strcspn(name, "=");
    return strncmp(entry, name, length) == 0 && entry[length] == '=';
}

/* Like getenv, which a preload may have wrapped. */
static inline const char *variable_in(char *const *environment, const char *name)
{
    for (; environment && *environment; environment++)
        if (**environment == *name && assigns(*environment, name))
            return *environment + strlen(name) + 1;
    return NULL;
}

static inline const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* The list ends with NULL. */
static inline bool starts_with_one(const char *text, const char *const prefixes[])
{
    while (*prefixes && !starts_with(text, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

static inline bool is_driver_name(const char *name)
{
    return name[0] == 'c' && name[1] == 'u' && name[2] >= 'A' && name[2] <= 'Z';
}
