#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy </dev/null
package library <<<'import time; time.time(); time.sleep(0.05)'
script <<<'import heavy, library'
echo 'import heavy' >no_card.py
in_python_batch <<'END'
warm_up job
outcome job >/dev/null
RANK=1 outcome job >/dev/null
(ulimit -v 99999999 && outcome job >/dev/null)
served_as_stock "$PYTHON" no_card.py
gpufast status --json >status.json
gpufast status >shown
END
json status.json '.programs[0] | .runs == 4 and .served == 0 and .import_seconds >= 0.2 and
    [.misses[] | [.cause, .count, .detail]] == [["no-template", 1, null], ["imports-stopped", 1, "library: library reads the clock"],
        ["unservable", 1, "python_rank"], ["unservable", 1, "address_space_limit"]]'
json status.json '.programs[1] | .name == "no_card.py" and .served == 1 and (.last_imports | test("s ahead"))'
has shown "Imports: job.py" "library 0.0"
