#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy </dev/null
for name in steps table run template; do echo "print('own $name')" >$name.py; done
script <<<'import sys, run, heavy; print(sorted(name for name in sys.modules if "gpufast" in name or name == "table"))'
job_is_served
