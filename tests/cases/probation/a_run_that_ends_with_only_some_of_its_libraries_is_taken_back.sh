#!/bin/bash
. "$(dirname "$0")/../python.sh"

native heavy <<<'int operators;'
package library <<<'import ctypes, heavy; ctypes.c_int.in_dll(heavy.lib, "operators").value += 1'
script <<'END'
import ctypes, os, sys, heavy
if not sys.argv[1:]:
    import library
print(ctypes.c_int.in_dll(heavy.lib, "operators").value, flush=True)
exec(sys.argv[1] if sys.argv[1:] else "")
END
in_python_batch <<'END'
warm_up job
taken_back "it ends without importing library" job "sys.exit()"
served_as_stock job
as_stock job "os._exit(0)"
END
