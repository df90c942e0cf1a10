#!/bin/bash
. "$(dirname "$0")/../python.sh"

native scanner <<'END'
int is_loud;
__attribute__((constructor)) static void scan(void)
{
    for (char **entry = environ; *entry; entry++)
        is_loud |= strncmp(*entry, "SCANNER_LOUD", 12) == 0;
}
END
native bystander <<<'int greet(void) { return puts("SWEEP_SEED"); }'
script <<<'import ctypes, scanner, bystander; print(ctypes.c_int.in_dll(scanner.lib, "is_loud").value)'
in_python_batch <<<'warm_up job; SWEEP_SEED=2 served_as_stock job; SCANNER_LOUD=1 as_stock job; has err SCANNER_LOUD'
