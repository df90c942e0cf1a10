#!/bin/bash
. "$(dirname "$0")/../python.sh"

package curious <<'END'
import sys
frame = sys._getframe(1)
while "importlib" in frame.f_code.co_filename:
    frame = frame.f_back
IMPORTER = frame.f_globals.get("__file__")
END
script <<<'import curious; print(curious.IMPORTER)'
job_is_served
