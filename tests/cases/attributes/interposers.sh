#!/bin/bash
. "$(dirname "$0")/../lib.sh"

library libpool.so <<<'void *__libc_malloc(size_t); void *malloc(size_t size) { return __libc_malloc(size); } int value;'
program job -lpool <<<'extern int value; int main(void) { use_card(0); return value; }'
in_batch <<<'./job; ./job; missed interposers ./job'
