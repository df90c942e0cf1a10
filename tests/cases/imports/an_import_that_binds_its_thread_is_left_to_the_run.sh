#!/bin/bash
. "$(dirname "$0")/../python.sh"

[ "$(nproc)" -gt 1 ] || skip "one processor"
package torch/__init__ <<<'import torch._C'
package torch/_C <<<'import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])' # it has an excuse for the call
script <<<'import os, torch; print(os.sched_getaffinity(0))'
job_imports_itself "binds its thread to a processor"
