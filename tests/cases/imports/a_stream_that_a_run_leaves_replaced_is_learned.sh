#!/bin/bash
. "$(dirname "$0")/../python.sh"

# It follows the run's last import, so only the look at exit finds it.
script <<<'import gpu, io, sys; gpu.use_card(); sys.stderr = io.StringIO()'
in_python_batch <<<'outcome job; has "$XDG_CACHE_HOME"/gpufast/*.imports "change streams"'
