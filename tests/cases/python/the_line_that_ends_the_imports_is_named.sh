#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy <<<'import os; FOLDER = os.getcwd()'
echo $'import os\nos.chdir("/")' >setup_paths.py
script <<<$'import setup_paths\nimport heavy\nprint(heavy.FOLDER)'
job_is_served "setup_paths.py, line 2 comes before the import of heavy"
run gpufast doctor job.py
has out "setup_paths.py, line 2"
