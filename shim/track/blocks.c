#include "shim/track/blocks.h"

#include <stdatomic.h>

enum { BEING_FILLED = 1 };

bool blocks_add(struct block_table *table, struct block block)
{
    for (size_t i = 0; i < COUNT_OF(table->rows); i++) {
        uintptr_t none = 0;
        if (table->rows[i].start ||
            !atomic_compare_exchange_strong(&table->rows[i].start, &none, BEING_FILLED))
            continue;
        table->rows[i].size = block.size;
        table->rows[i].kind = block.kind;
        table->rows[i].start = block.start;
        for (size_t used = table->used;
             used <= i && !atomic_compare_exchange_weak(&table->used, &used, i + 1);)
            continue;
        return true;
    }
    return false;
}

struct block blocks_row(const struct block_table *table, size_t index)
{
    uintptr_t start = table->rows[index].start;
    return start > BEING_FILLED
               ? (struct block){start, table->rows[index].size, table->rows[index].kind}
               : (struct block){0};
}

struct block blocks_take(struct block_table *table, uintptr_t start)
{
    for (size_t i = 0, used = table->used; i < used && start; i++) {
        struct block block = blocks_row(table, i);
        uintptr_t expected = start;
        if (block.start == start &&
            atomic_compare_exchange_strong(&table->rows[i].start, &expected, 0))
            return block;
    }
    return (struct block){0};
}

struct block blocks_holding(const struct block_table *table, uintptr_t address)
{
    for (size_t i = 0, used = table->used; i < used; i++) {
        struct block block = blocks_row(table, i);
        if (block.start && address - block.start < block.size)
            return block;
    }
    return (struct block){0};
}
