#!/bin/bash
. "$(dirname "$0")/../python.sh"

package library <<'END'
import warnings
warnings.warn("old", DeprecationWarning)
warnings.warn("beware")
with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    warnings.warn("its own business")
warnings.filterwarnings("ignore", "beware")
END
script <<<'import sys, warnings; sys.argv[1:] and warnings.simplefilter(sys.argv[1]); import library'
in_python_batch <<'END'
warm_up job
for action in default always ignore; do served_as_stock job $action; done
served_as_stock job
taken_back "it issues a DeprecationWarning" job error
END
