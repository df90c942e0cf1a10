/* The numbers in a line of output that have a unit of time or of rate. */
#ifndef GPUFAST_CLI_BENCH_MEASURE_TIMINGS_H
#define GPUFAST_CLI_BENCH_MEASURE_TIMINGS_H

#include <stddef.h>

/* Puts one "#" in the place of each, with its unit and the spaces before it, and gives the line's
 * new size. `line` has a NUL after its `size` bytes. */
size_t timings_mask(char *line, size_t size, size_t *count);

#endif
