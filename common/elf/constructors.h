/* What opening a library may set off, as far as its file and those that it needs show. */
#ifndef GPUFAST_COMMON_ELF_CONSTRUCTORS_H
#define GPUFAST_COMMON_ELF_CONSTRUCTORS_H

#include "common/base.h"

/* False only if all of the files were found, none calls the driver, and either none has a
 * constructor or none imports a way to CUDA. `loaded_path` gives the file of a library that is
 * loaded already, or NULL. */
bool constructors_may_need_cuda(const char *library, const char *(*loaded_path)(const char *name));

#endif
