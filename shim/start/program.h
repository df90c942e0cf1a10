/* The main program, as it lies in memory. */
#ifndef GPUFAST_PROGRAM_H
#define GPUFAST_PROGRAM_H

#include "common/base.h"

#include <link.h>

struct program {
    uintptr_t base;
    const Elf64_Phdr *segments;
    size_t segment_count;
    const Elf64_Dyn *dynamic;
    const char *strings; /* the names of its dynamic symbols and of the libraries that it needs */
    size_t strings_size;
};

/* Makes no system call: every process pays for this. */
struct program program_in_memory(void);

/* Whether one of the program's dynamic names ends with `name`. */
bool program_mentions(const struct program *program, const char *name);

/* Whether its own file holds CUDA code, or is linked with a runtime or the driver. */
bool program_shows_cuda(const struct program *program);

#endif
