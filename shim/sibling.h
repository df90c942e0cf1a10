/* The programs that are installed beside the library. */
#ifndef GPUFAST_SIBLING_H
#define GPUFAST_SIBLING_H

#include "base.h"

/* Writes the program's absolute path. Gives false if it is not there or cannot be run. */
bool sibling_program(const char *name, char *path, size_t size);

#endif
