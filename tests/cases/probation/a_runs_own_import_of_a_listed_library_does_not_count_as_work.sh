#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy </dev/null
package other <<'END'
import time
began = time.monotonic()
while time.monotonic() - began < 2.3:
    pass
END
script <<<$'import sys\nif sys.argv[1:]:\n    import other\nimport heavy'
in_python_batch <<<'warm_up job; served job slow; lacks err "took the job back"'
