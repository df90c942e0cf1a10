#!/bin/bash
. "$(dirname "$0")/../python.sh"

package dynamo </dev/null
package torch </dev/null
script <<<'import sys, torch; print("dynamo" in sys.modules)'
in_python_batch <<'END'
warm_up job
until_true has_parked
before=$(cat gpufast/*.cause)
echo "sure dynamo torch" >>gpufast/*.imports # as a run that ends after the standby's fork would
until_true eval '[ "$(cat gpufast/*.cause)" != "$before" ]'
equal "$(outcome job | head -n 1)" True
END
