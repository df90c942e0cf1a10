#!/bin/bash
. "$(dirname "$0")/../python.sh"

package early <<<'import os; SEEN = os.getenv("A"), os.getenv("B")'
package late <<<'import os; SEEN = os.getenv("A"), os.getenv("B"), os.getenv("C")'
script <<'END'
import os
os.environ["A"] = "1"
import early
os.environ.setdefault("B", "2")
os.environ.update({"A": "3"}, C="4")
import late
print(early.SEEN, late.SEEN)
END
job_is_served

script <<<$'import os\nOLD = os.getenv("A")\nos.environ["A"] = "1"\nimport early\nprint(OLD, early.SEEN)'
job_is_served "job.py, line 3 comes before the import of early"
