#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy </dev/null
script <<<'import heavy, signal; print(signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGUSR1))'
in_python_batch <<'END'
ignoring() (trap '' INT USR1 && job)
warm_up job
as_stock ignoring
has err "standby: skipped"
END
