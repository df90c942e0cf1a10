#!/bin/bash
. "$(dirname "$0")/../python.sh"

package dynamo <<<'import os, sys; SEEN = os.getcwd(), sys.path[0], sys.stdout is sys.__stdout__'
package torch <<<$'def optimizer():\n    import dynamo\n    return dynamo.SEEN'
for change in 'os.chdir("/")' 'system.path.insert(0, "/")' 'system.stdout = open(1, "w", closefd=False)'; do
    rm -rf gpufast
    script <<<"import os, sys as system, torch, gpu; gpu.use_card(); $change; print(torch.optimizer())"
    job_is_served
done
