#!/bin/bash
. "$(dirname "$0")/../python.sh"

package gevent <<<'import sys; print("ssl" in sys.modules)'
package coverage <<<'import runpy, sys; print("ssl" in sys.modules); runpy.run_path(sys.argv[1])'
export GPUFAST_IMPORTS=ssl
script <<<'import gevent, ssl'
script plain.py <<<'import ssl'
in_python_batch <<'END'
for way in "gevent job.py" "coverage -m coverage plain.py" "pdb -m pdb -c continue plain.py"; do
    warm_up "$PYTHON" ${way#* }
    as_stock "$PYTHON" ${way#* }
    has err "it runs under ${way%% *}"
done
END
