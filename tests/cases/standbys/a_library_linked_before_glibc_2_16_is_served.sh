#!/bin/bash
. "$(dirname "$0")/../lib.sh"

[ "$(uname -m)" = x86_64 ] || skip "the code is x86-64's"
# Its _init reaches __gmon_start__ through a function between them.
library libold.so -nostartfiles <<'END'
asm(".weak __gmon_start__; .globl _init; .hidden _init; .text\n"
    "_init: sub $8, %rsp; call between; add $8, %rsp; ret\n"
    "between: sub $8, %rsp; mov __gmon_start__@GOTPCREL(%rip), %rax; test %rax, %rax; jz 1f; call *%rax\n"
    "1: add $8, %rsp; ret");
__attribute__((constructor)) static void first(int argc, char **argv) { printf("%s", argv[1]); }
END
program job -Wl,--no-as-needed -lold <<<'int main(void) { use_card(0); }'
in_batch <<<'warm ./job old; equal "$(served ./job new)" new'
