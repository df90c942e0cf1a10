#!/bin/bash
. "$(dirname "$0")/../python.sh"

package dynamo </dev/null
package inductor </dev/null
package torch <<<$'def use(name):\n    __import__(name)'
script <<<$'import sys, torch, gpu\ngpu.use_card()\nfor name in sys.argv[1:]:\n    torch.use(name)\nimport colorsys'
while read -r expected words; do # each in a new batch, so that none is served
    in_python_batch <<<"job $words"
    equal "$(tail -n +2 gpufast/*.imports | tr ' ' : | paste -sd,)" "$expected"
done <<'END'
sure:dynamo:torch dynamo
sure:dynamo:torch,once:inductor:torch dynamo inductor
sure:dynamo:torch,sure:inductor:torch dynamo inductor
sure:inductor:torch inductor
END
