#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy </dev/null
package pytest_benchmark/utils <<<'import subprocess; print(subprocess.check_output(["echo", "answer"]))'
script <<'END'
import subprocess, sys
import pytest_benchmark.utils
if sys.argv[1:]:
    subprocess.run(["echo", "effect"])
import heavy
END
in_python_batch <<<'warm_up job; served_as_stock job; lacks err "took the job back"; taken_back "starts a process" job more'
