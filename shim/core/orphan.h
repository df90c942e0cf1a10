/* Starts a program that the host never notices: no child, no SIGCHLD, no fork handlers, no copy of
 * the address space. */
#pragma once

#include "common/base.h"

/* glibc's other name for clone. ThreadSanitizer intercepts the usual one, and takes it for fork. */
int libc_clone(int (*body)(void *), void *stack, int flags, void *argument, ...) __asm__("__clone");

struct orphan {
    char *const *arguments;
    char *const *environment;
    /* Which descriptors it keeps, or NULL for none. This runs in the new process, on the host's
     * memory, and may make raw system calls only. */
    bool (*keeps)(int descriptor, const char *target, const void *data);
    const void *data;
    bool outlasts_memory; /* a descriptor that it keeps holds the host's address space anyway */
};

/* Returns once the program is running, in "/", with every signal blocked. */
bool spawn_orphan(const struct orphan *orphan);
