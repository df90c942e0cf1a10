#!/bin/bash
. "$(dirname "$0")/../python.sh"

for name in ast fcntl select scan template; do echo "print('own $name')" >$name.py; done
script <<<'import sys, scan; print(sorted(sys.modules.keys() & {"ast", "termios", "_gpufast"}))'
job_is_served
