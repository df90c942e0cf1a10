/* The driver reads CUDA_VISIBLE_DEVICES and CUDA_DEVICE_ORDER in cuInit. What does it mean if a
 * program changes them after an early start? */
#ifndef GPUFAST_COMMON_POLICY_VISIBILITY_H
#define GPUFAST_COMMON_POLICY_VISIBILITY_H

#include "common/base.h"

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

#endif
