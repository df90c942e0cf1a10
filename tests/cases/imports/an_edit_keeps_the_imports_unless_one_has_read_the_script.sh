#!/bin/bash
. "$(dirname "$0")/../python.sh"

# As PyTorch does, for its messages. That reads the files of all callers.
package torch <<<'import inspect, traceback; traceback.format_stack(); inspect.stack(); inspect.getmodule(inspect.currentframe().f_back)'
package reader <<<'import __main__, torch; TEXT = open(__main__.__file__).read()'
package inspector <<<'import __main__, linecache, torch; TEXT = linecache.getlines(__main__.__file__)'
package holder <<<'import linecache, torch; CACHE = linecache.cache; TEXT = type(CACHE)'
echo 'import torch' >model.py

in_python_batch <<'END'
script <<<'import model, warnings; warnings.warn("first")'
warm_up job
script <<<'import model, warnings; warnings.warn("second")'
echo '# edited' >>model.py
served_as_stock job
has err "imports: applied"

for library in reader inspector holder; do
    gpufast status --release >/dev/null
    script <<<"import $library; print($library.TEXT)"
    warm_up job && served_as_stock job
    echo '# edited' >>job.py
    as_stock job
done
END
