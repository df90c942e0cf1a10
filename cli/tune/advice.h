/* Time that goes on loading modules. The cures are the user's CUDA variables, so tune only tells.
 */
#ifndef GPUFAST_ADVICE_H
#define GPUFAST_ADVICE_H

#include "cli/tune/observation.h"
#include "cli/tune/trial.h"

/* Each measures on top of `base`, and gives what it found or NULL. */
const char *advice_on_compilation(const struct plan *plan, struct list base);
const char *advice_on_loading(const struct plan *plan, struct list base,
                              const struct observation *seen);

#endif
