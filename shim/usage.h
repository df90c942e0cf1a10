/* What a run needs, for the report and so for gpufast tune. Streams are watched only with
 * GPUFAST_REPORT, or for adaptive waits. */
#ifndef GPUFAST_USAGE_H
#define GPUFAST_USAGE_H

#include "base.h"

#include <cuda.h>

enum { MAX_COUNTED_STREAMS = 32 };

struct usage_facts {
    int streams; /* that were given work */
    bool graphs; /* whose branches run on queues of the driver's choice */
    bool forks_first;
    bool changes_variables_first;
};

void usage_note_fork(void);
void usage_note_stream(CUstream stream); /* in a hook */

/* `value` is NULL where the variable is removed. `name` may go on with "=". */
void usage_note_variable(const char *name, const char *value);

struct usage_facts usage_now(void);

#endif
