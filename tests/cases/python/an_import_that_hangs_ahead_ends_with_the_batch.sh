#!/bin/bash
. "$(dirname "$0")/../python.sh"

package slow <<'END'
import os, time
if os.path.exists("hang") and os.getpgrp() == int(pid := os.readlink("/proc/self")):  # only ahead
    open("hanging", "w").write(pid)
    time.sleep(60)
END
package quick </dev/null

# Each import that passes leaves another process as the template.
for imports in slow "quick, slow"; do
    rm -f hang hanging
    script <<<"import $imports"
    in_python_batch <<<'job; touch hang; job; until_true test -s hanging'
    until_true is_gone "$(<hanging)"
done
