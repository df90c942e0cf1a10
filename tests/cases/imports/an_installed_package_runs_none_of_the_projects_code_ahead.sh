#!/bin/bash
. "$(dirname "$0")/../python.sh"

echo 'open("runs", "a").write(".")' >settings.py
package framework <<<'import settings'
script <<<'import framework'
job_is_served "runs the project's own $PWD/settings.py"
is runs .....
