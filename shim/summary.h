/* GPUFAST_LOG=summary: what was saved, or why nothing was. */
#ifndef GPUFAST_SUMMARY_H
#define GPUFAST_SUMMARY_H

#include "record.h"

void summary_print(const struct record *record);

#endif
