#!/bin/bash
. "$(dirname "$0")/../python.sh"

package dynamo <<<'import part'
package part </dev/null
mkdir "$SITE"/{torch,numpy}
touch "$SITE"/{torch/fx,numpy/linalg}.py
cat >"$SITE/torch/__init__.py" <<'END'
def optimizer():
    import dynamo, numpy
    from . import fx
    numpy.linalg
END
cat >"$SITE/numpy/__init__.py" <<'END'
def __getattr__(name):
    if name != "linalg":
        raise AttributeError(name)
    import numpy.linalg as linalg
    return linalg
END
# No scan finds this file, and under another name for sys nothing in it shows a change.
cat >tools.py <<'END'
import sys as system
def with_path(work):
    system.path.insert(0, "/")
    work()
    del system.path[0]
def with_hook(work):
    system.meta_path.insert(0, type("Hook", (), {"find_spec": lambda *_: None})())
    work()
    del system.meta_path[0]
def with_no_finder(work):
    finders, system.meta_path = system.meta_path, []
    try:
        work()
    except ImportError:
        pass
    system.meta_path = finders
def with_stream(work):
    system.stdout = None
    work()
    system.stdout = system.__stdout__
END

in_python_batch <<'END'
start=$'import importlib, sys, numpy, torch, gpu\ngpu.use_card()\nimport tools\n'
start+=$'def statement(): import part\ndef from_list(): from torch import fx\n'
is_done_ahead() {
    rm -f "$XDG_CACHE_HOME"/gpufast/*.imports && gpufast status --release >/dev/null
    script <<<"${start}torch.optimizer()"
    warm_up job && until_true job_does_not_import dynamo
}

# These changes reach no import: they come after it, or around other work.
is_done_ahead
script <<<"${start}import pickle; print(pickle.loads(pickle.dumps(torch.__spec__)) == torch.__spec__)
tools.with_path(lambda: torch.optimizer); torch.optimizer(); tools.with_stream(statement)
import torch.fx; tools.with_path(from_list)"
served_as_stock job
lacks err "this run changes"

for work in 'path(torch.optimizer)' 'stream(statement)' 'path(from_list)' 'stream(lambda: numpy.linalg)' \
    'hook(from_list)' 'no_finder(statement)' 'path(lambda: importlib.import_module("dynamo"))'; do
    is_done_ahead
    script <<<"${start}[hasattr(each, 'x') for each in [*sys.modules.values()]]; tools.with_$work"
    outcome job
    has err "this run changes"
    as_stock job
    lacks err "this run changes"
done
END
