/* A file that the user asked for. A bad path shows before the work, and old content stays until
 * there is new. */
#ifndef GPUFAST_OUTPUT_FILE_H
#define GPUFAST_OUTPUT_FILE_H

#include <stdbool.h>
#include <stdio.h>

/* Ends the command if `path` could not be written. Gives `path`. */
const char *output_checked(const char *path);

/* "-" is stdout. Both end the command on a failure. */
FILE *output_open(const char *path);
void output_close(FILE *file, const char *path);

/* Whether files can be made in the folder, once it has been made itself. */
bool can_write_in(const char *folder);

void remove_tree(const char *folder);

#endif
