#!/bin/bash
. "$(dirname "$0")/../python.sh"

package dynamo <<<'import os; MODE = os.getenv("DYNAMO_MODE")'
package torch <<<$'def optimizer():\n    import dynamo\n    return dynamo.MODE'
script <<'END'
import os, sys, torch, gpu
gpu.use_card()
os.environ.update(word.split("=") for word in sys.argv[1:])
print(torch.optimizer(), flush=True)
if os.getenv("DYNAMO_MODE") == "a":
    os._exit(0)  # so the correction cannot wait for exit
END
in_python_batch <<'END'
warm_up job
before=$(imports_of dynamo)
outcome job UNREAD=1 >/dev/null
equal "$(imports_of dynamo)" "$before"
lacks err "The profile is corrected"

outcome job DYNAMO_MODE=a >/dev/null
has err 'this run changes $DYNAMO_MODE'
for mode in b c d; do as_stock job DYNAMO_MODE=$mode; done
has err "imports: applied"
END
