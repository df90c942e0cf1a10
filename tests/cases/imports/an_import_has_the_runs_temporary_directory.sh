#!/bin/bash
. "$(dirname "$0")/../python.sh"

package library <<<'import tempfile; FOLDER = tempfile.gettempdir()'
script <<'END'
import sys, tempfile
tempfile.tempdir = sys.argv[1] or tempfile.gettempdir()
import library
print(library.FOLDER)
END
in_python_batch <<<'warm_up job ""; served_as_stock job ""; as_stock job /var/tmp; has err "the temporary directory differs"'
