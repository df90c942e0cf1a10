#!/bin/bash
. "$(dirname "$0")/../python.sh"

package library <<<'import os; VALUE = os.getenv("BY_NAME")'
native heavy <<<'int value; __attribute__((constructor)) static void f(void) { value = !!getenv("BY_GETENV"); }'
native other <<'END'
int value;
__attribute__((constructor)) static void walk(void)
{
    for (char **entry = environ; *entry; entry++)
        value |= strstr(*entry, "WALKED_") == *entry;
}
END
script <<'END'
import ctypes, os, sys
os.environ.update(dict.fromkeys(sys.argv[1:], "1"))
import library, heavy, other
print(library.VALUE, os.getenv("SEED"), [ctypes.c_int.in_dll(m.lib, "value").value for m in (heavy, other)])
END
in_python_batch <<'END'
for name in BY_NAME BY_GETENV WALKED_THREADS; do
    gpufast status --release >/dev/null && warm_up job
    taken_back differs job $name
    (export $name=1 && as_stock job)
done
gpufast status --release >/dev/null && warm_up job
SEED=3 served_as_stock job UNREAD
END
