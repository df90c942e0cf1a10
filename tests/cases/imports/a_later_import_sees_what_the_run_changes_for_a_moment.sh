#!/bin/bash
. "$(dirname "$0")/../python.sh"

package dynamo <<<'import sys; SEEN = sys.path[0], sys.stdout is sys.__stdout__'
package torch <<<$'def optimizer():\n    import dynamo\n    return dynamo.SEEN'
# Under another name for sys, only a run can show it.
for change in 'system.path.insert(0, "/"); seen = torch.optimizer(); del system.path[0]' \
    'system.stdout = io.StringIO(); seen = torch.optimizer(); system.stdout = system.__stdout__'; do
    rm -rf gpufast
    script <<<"import io, sys as system, torch, gpu; gpu.use_card(); $change; print(seen)"
    job_is_served
done

# An edit brings it, when the import has been done ahead already.
in_python_batch <<'END'
for change in 'sys.path.insert(0, "/"); seen = torch.optimizer(); del sys.path[0]' \
    'with contextlib.redirect_stdout(None): seen = torch.optimizer()'; do
    rm -f gpufast/*.imports && gpufast status --release
    start=$'import contextlib, sys, torch, gpu\ngpu.use_card()\n'
    script <<<"${start}print(torch.optimizer())"
    warm_up job && until_true job_does_not_import dynamo
    script <<<"$start$change"$'\nprint(seen)'
    as_stock job
done

rm -f gpufast/*.imports && gpufast status --release
script <<<"${start}print(torch.optimizer())"
warm_up job && until_true job_does_not_import dynamo
script <<<"${start}getattr(sys, 'path').insert(0, '/'); exec('import os'); os._exit(0)"
outcome job
has err "this run changes sys.path"
END
