/* Whether each way to start sooner applies. Each gives the reason against, or CAUSE_NONE. */
#pragma once

#include "common/causes.h"
#include "common/elf/static_runtime.h"
#include "common/settings/settings.h"

/* A program goes by its file's name and, if it is a script, by its interpreter's too. */
struct program_names {
    const char *file;
    const char *interpreter; /* or NULL */
};

enum cause why_shim_is_off(const struct settings *settings, struct program_names names);

struct early_facts {
    struct program_names names;
    bool shows_cuda;       /* in its own file: a launcher may load CUDA through hwloc */
    bool given_to_command; /* to gpufast run, ab or tune */
    bool debugger;
    enum cause why_not_by_profile; /* decides where GPUFAST_EARLY is not set */
};

enum cause why_no_early_start(const struct settings *settings, const struct early_facts *facts);

/* For patching the cudaSetDevice of a runtime that is linked statically. */
enum cause why_no_redirect(const struct settings *settings, const struct static_runtime *runtime,
                           bool debugger);

/* For making a card's context on a thread. `compute_mode` is a CUcomputemode. */
enum cause why_no_background_context(int compute_mode, enum cause unseen_calls, bool debugger);

/* The driver reads CUDA_VISIBLE_DEVICES and CUDA_DEVICE_ORDER in cuInit. What does it mean if a
 * program changes them after an early start? */

struct card_choice {
    const char *visible; /* NULL: unset */
    const char *order;
};

struct visibility_facts {
    struct card_choice at_start;
    struct card_choice now;
    int visible_cards; /* at the start */
    int device_files;  /* /dev/nvidiaN that the process may open */
    const char *uuid;  /* the first card's, as "GPU-..." */
};

enum visibility { SAME_CARDS, NO_CARD, OTHER_CARDS };

enum visibility visibility_now(const struct visibility_facts *facts);

bool hides_every_card(const char *visible);
