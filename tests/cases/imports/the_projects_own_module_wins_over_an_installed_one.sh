#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy <<<'NAME = "installed"'
package library <<<'import heavy, importlib.util; HAS_EXTRA = bool(importlib.util.find_spec("extra"))'
script <<<'import sys; sys.path[:0] = sys.argv[1:]; import library; print(library.heavy.NAME, library.HAS_EXTRA)'
mkdir empty lib more && echo 'NAME = "own"' >lib/heavy.py && touch more/extra.py
in_python_batch <<'END'
warm_up job
served_as_stock job empty
taken_back "sys.path finds another heavy" job lib
served_as_stock job
taken_back "sys.path finds another extra" job more
END
