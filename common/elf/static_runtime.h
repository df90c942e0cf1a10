/* Finds a statically linked CUDA runtime in a program's file. */
#pragma once

#include "common/causes.h"
#include "common/elf/elf_file.h"

/* The runtime functions that deferral needs. It hooks the first two. */
enum { RUNTIME_SET_DEVICE, RUNTIME_SET_DEVICE_FLAGS, RUNTIME_HOOKED, RUNTIME_FUNCTIONS = 6 };
extern const char *const RUNTIME_NAMES[RUNTIME_FUNCTIONS];

/* The size of the jump that replaces a function's first instructions, and the most they take. */
enum { JUMP_SIZE = 14, MAX_PROLOGUE = 24 };

struct static_runtime {
    bool present;
    enum cause why_not; /* why its entries cannot be redirected, or CAUSE_NONE */
    uint64_t addresses[RUNTIME_FUNCTIONS];
    size_t prologues[RUNTIME_HOOKED];
};

struct static_runtime static_runtime_find(const struct elf_file *file);

/* The length of the whole x86-64 instructions that a jump would cover, or 0 if one of them might
 * not work at another address. `code` has MAX_PROLOGUE bytes. */
size_t prologue_length(const unsigned char *code);
