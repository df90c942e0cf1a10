#!/bin/bash
. "$(dirname "$0")/../python.sh"

package cv2 <<<'import os; os.environ["PLUGINS"] = "cv2:" + os.getenv("PLUGINS", ""); os.putenv("ONLY_IN_C", "1")'
script <<'END'
import os, cv2
print(sorted(item for item in os.environ.items() if item[0] != "LD_PRELOAD"), flush=True)
os.system("echo $PLUGINS $ONLY_IN_C $EARLIER $NOW")
END
in_python_batch <<<'EARLIER=1 warm_up job; NOW=1 served_as_stock job; has err "imports: applied"'

script <<<$'import os\nos.environ["PLUGINS"] = "mine"\nimport cv2\nprint(os.environ["PLUGINS"])'
job_is_served "sets PLUGINS, which the script uses before it"
