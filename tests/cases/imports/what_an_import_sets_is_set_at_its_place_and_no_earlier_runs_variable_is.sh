#!/bin/bash
. "$(dirname "$0")/../python.sh"

package library <<<'import os; os.environ["PLUGINS"] = "cv2:" + os.getenv("PLUGINS", ""); os.putenv("ONLY_IN_C", "1")'
script <<'END'
import os
print(os.getenv("PLUGINS"))
import library
print(sorted(item for item in os.environ.items() if item[0] != "LD_PRELOAD"), flush=True)
os.system("echo $PLUGINS $ONLY_IN_C $EARLIER $NOW")
END
in_python_batch <<<'EARLIER=1 warm_up job; NOW=1 served_as_stock job'
