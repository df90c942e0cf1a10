#!/bin/bash
. "$(dirname "$0")/../python.sh"

package dynamo </dev/null
package torch <<<$'def optimizer():\n    import dynamo'
script <<<'import sys, torch; print("dynamo" in sys.modules); sys.argv[1:] and torch.optimizer()'
in_python_batch <<'END'
warm_up job
until_true eval 'outcome job optimize >/dev/null; has err "imports: applied"; contains out True'
END
