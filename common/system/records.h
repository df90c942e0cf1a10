/* Reads and writes small files without stdio, and so without the heap. */
#pragma once

#include "common/base.h"

/* The start of a file, or "". */
const char *file_start(const char *path, char *text, size_t size);

/* Makes a new file with all of these bytes, or none. Gives false with errno set. */
bool file_create(const char *path, unsigned mode, const char *bytes, size_t size);

/* Makes the missing folders above `path`, which it changes for the moment. */
void folders_make_for(char *path, unsigned mode);

/* Visits each entry but "." and "..". `folder` is the descriptor that it is read through. Gives
 * false if it cannot be read. */
bool folder_each(const char *path, void (*visit)(int folder, const char *name, void *data),
                 void *data);

/* Whether two paths lead to one file. */
bool files_are_same(const char *one, const char *other);

/* Leaves in `record` the first one that matches, cut to fit. Each ends with the byte `end`. */
bool record_find(const char *path, char end, char *record, size_t size,
                 bool (*matches)(const char *record, const void *data), const void *data);

/* A `matches` for it, whose `data` is the prefix. */
bool record_starts_with(const char *record, const void *prefix);

/* The line of /proc/self/maps that covers the address, cut to fit. */
bool mapping_at(const void *address, char *line, size_t size);
