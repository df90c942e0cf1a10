/* Merges one-line files into a file for each day, by renames alone, so that a kill at any moment
 * leaves each record in one place that counts.
 *
 * A day's files, and its earlier DAY.jsonl first, move into the folder .merging-DAY. That counts
 * for a reader only while there is no DAY.jsonl, which appears in one step and holds them all. */
#pragma once

#include "cli/util/cli.h"

/* As 2026-12-01, in local time. The next call overwrites it. */
const char *day_of(int64_t time);

/* Gives the command's status. */
int records_compact(char *const *folders);

/* For a reader: whether this entry of the folder is a .merging-DAY that no longer counts. */
bool is_merged_already(int folder, const char *name);

/* For a reader: waits for a merge of this folder, and keeps others off until the process ends. */
void hold_off_merges(const char *folder);
