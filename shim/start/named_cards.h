/* The contexts that GPUFAST_CARDS or an early start makes before the program asks for them. */
#ifndef GPUFAST_NAMED_CARDS_H
#define GPUFAST_NAMED_CARDS_H

#include <stdbool.h>

/* The driver must be up. */
void named_cards_start(bool early);

#endif
