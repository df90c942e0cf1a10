#!/bin/bash
. "$(dirname "$0")/../python.sh"

package slow <<'END'
import os, time
seed = os.urandom(8)  # so that each standby imports it for itself
facts = open("/proc/self/stat").read().split()
if open(f"/proc/{facts[3]}/comm").read() == "gpufast-waiter\n":
    open("hanging", "w").write(facts[0])
    time.sleep(600)
END
script <<<'import slow'
in_python_batch <<'END'
job && job && until_true test -s hanging
timeout 20 gpufast status --release >/dev/null
until_true is_gone "$(<hanging)"
END
