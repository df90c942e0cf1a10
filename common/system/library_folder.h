/* Files beside the library. */
#ifndef GPUFAST_LIBRARY_FOLDER_H
#define GPUFAST_LIBRARY_FOLDER_H

#include "common/base.h"

#include <unistd.h>

/* Gives false if there is no such file, or `access` refuses it this mode. */
bool file_beside_library(const char *name, int mode, char *path, size_t size);

#endif
