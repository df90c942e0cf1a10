#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy </dev/null
native stranger <<<'int count; char **words; void show(void) { printf("%d %s %d\n", count, words[count - 1], words[count - 1] + strlen(words[count - 1]) + 1 == *environ); }
    __attribute__((constructor)) static void start(int argc, char **argv) { count = argc, words = argv; }'
script <<<'import heavy, stranger; stranger.lib.show()'
export LC_ALL=C.UTF-8
job_is_served
