/* Reads folders of records, one line at a time. */
#ifndef GPUFAST_CLI_REPORT_READER_H
#define GPUFAST_CLI_REPORT_READER_H

#include "cli/report/record.h"

struct skipped {
    long damaged;    /* lines */
    long newer;      /* lines of a later format */
    long unreadable; /* files and folders */
};

/* `paths` are folders, whose *.jsonl files count at any depth, or files. */
struct skipped records_read(char *const *paths, void (*visit)(const struct record *record));

#endif
