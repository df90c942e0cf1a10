/* Files beside the library. */
#ifndef GPUFAST_SIBLING_H
#define GPUFAST_SIBLING_H

#include "base.h"

#include <unistd.h>

/* Gives false if there is no such file, or `access` refuses it this mode. */
bool sibling_file(const char *name, int mode, char *path, size_t size);

#endif
