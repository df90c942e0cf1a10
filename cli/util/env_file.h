/* A file of NAME=VALUE lines, as gpufast tune writes it and as people save it. No shell reads it.
 */
#ifndef GPUFAST_CLI_UTIL_ENV_FILE_H
#define GPUFAST_CLI_UTIL_ENV_FILE_H

#include "cli/util/cli.h"

/* Gives its assignments. Ends the command, with the line's number, if it holds anything else. */
struct list env_file_read(const char *path);

#endif
