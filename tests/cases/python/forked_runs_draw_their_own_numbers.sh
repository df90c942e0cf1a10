#!/bin/bash
. "$(dirname "$0")/../python.sh"

"$PYTHON" -c 'import numpy' || skip "NumPy is not installed"
script <<'END'
import multiprocessing, random, tempfile, uuid
import numpy.random
print(random.random(), numpy.random.rand(), numpy.random.default_rng().random(), uuid.uuid4(), tempfile.mktemp(),
      multiprocessing.current_process().authkey.hex())
END
draws_differ "modules"

package stranger <<<'import numpy.random; FIRST = numpy.random.rand()'
script <<<'import stranger; print(stranger.FIRST)'
draws_differ "draws from it, so each standby imports for itself"
