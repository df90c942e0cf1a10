#!/bin/bash
. "$(dirname "$0")/../python.sh"

"$PYTHON" -c 'import numpy' || skip "NumPy is not installed"
package heavy <<<'import multiprocessing'
script <<'END'
import multiprocessing, random, tempfile, uuid
import heavy, numpy.random
print(random.random(), numpy.random.rand(), numpy.random.default_rng().random(), uuid.uuid4(), tempfile.mktemp(),
      multiprocessing.current_process().authkey.hex())
END
draws_differ "imports: applied"
