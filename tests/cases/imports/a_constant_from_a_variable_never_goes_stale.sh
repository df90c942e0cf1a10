#!/bin/bash
. "$(dirname "$0")/../python.sh"

package by_name <<<'import os; VALUE = os.getenv("BY_NAME")'
package tqdm <<<''
native by_getenv <<<'int value; __attribute__((constructor)) static void f(void) { value = !!getenv("BY_GETENV"); }'
native by_walk <<'END'
int value;
__attribute__((constructor)) static void walk(void)
{
    for (char **entry = environ; *entry; entry++)
        value |= strstr(*entry, "WALKED_") == *entry;
}
END
script <<'END'
import ctypes, os, by_name, by_getenv, by_walk
print(by_name.VALUE, os.getenv("SEED"), [ctypes.c_int.in_dll(m.lib, "value").value for m in (by_getenv, by_walk)])
END
in_python_batch <<'END'
for name in BY_NAME BY_GETENV WALKED_THREADS; do
    warm_up job
    (export $name=1; as_stock job; has err "may have read: $name")
done
warm_up job
SEED=3 PARALLEL_SEQ=9 SLURM_ARRAY_TASK_ID=4 served_as_stock job
END
