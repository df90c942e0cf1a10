#!/bin/bash
. "$(dirname "$0")/../python.sh"

package config <<<'import os; VALUE = os.getenv("CHOICE")'
script <<<'import config; print(config.VALUE)'
in_python_batch <<'END'
warm_up job
export CHOICE=1
for _ in 1 2 3; do # two standbys refuse, and then the server answers and has a template forked
    as_stock job
    contains err "standby: applied" || has err "may have read: CHOICE"
done
served_as_stock job
END
