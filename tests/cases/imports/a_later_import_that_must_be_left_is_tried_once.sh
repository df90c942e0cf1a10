#!/bin/bash
. "$(dirname "$0")/../python.sh"

package noisy <<<'print("noise")'
package other </dev/null
package torch <<<$'def use(name):\n    __import__(name)'
script <<<$'import sys, torch, gpu\ngpu.use_card()\nfor name in sys.argv[1:]:\n    torch.use(name)'
in_python_batch <<'END'
warm_up job noisy
before=$(imports_of noisy) runs=0
for _ in 1 2 3 4; do outcome job noisy other >/dev/null; done
until_true eval '((++runs)); job_does_not_import other noisy other'
equal "$(imports_of noisy)" $((before + 4 + runs))
END
