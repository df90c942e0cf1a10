/* A table of large allocations, without a lock: a program's own calls must not get slower. */
#pragma once

#include "common/base.h"

struct block {
    uintptr_t start; /* 0: none */
    size_t size;
    int kind;
};

/* A new one is all zeros. */
struct block_table {
    _Atomic size_t used;
    struct {
        _Atomic uintptr_t start;
        _Atomic size_t size;
        _Atomic int kind;
    } rows[1024];
};

/* Gives false if the table is full. */
bool blocks_add(struct block_table *table, struct block block);

/* Removes the block that starts there, and gives it. */
struct block blocks_take(struct block_table *table, uintptr_t start);

/* Row `index`, which is below table->used. */
struct block blocks_row(const struct block_table *table, size_t index);

/* The block in which this address lies. */
struct block blocks_holding(const struct block_table *table, uintptr_t address);
