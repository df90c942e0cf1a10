#!/bin/bash
. "$(dirname "$0")/../python.sh"

package library <<<'import sys, weakref; weakref.finalize(sys, print, "of the library")'
script <<'END'
import atexit, sys, weakref
if sys.argv[1:]:
    weakref.finalize(sys, print, "of the script")
atexit.register(print, "between")
import library
END
in_python_batch <<<'warm_up job; served_as_stock job; served_as_stock job first'
