#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy <<<'import logging'
native plain <<<'int is_unwatched(void) { return (void *)getenv == dlsym(RTLD_DEFAULT, "getenv"); }'
script <<'END'
import gc, logging, os, signal, sys, heavy, plain
own = [number for number in map(int, os.listdir("/proc/self/fd")) if number < 256]
print(own, len(sys.meta_path), type(sys.argv), type(os.environ._data), gc.get_threshold(), gc.isenabled())
print(signal.pthread_sigmask(signal.SIG_BLOCK, []), os.get_blocking(0), sys.stdin.read(), sys.getrecursionlimit())
print(logging.makeLogRecord({}).relativeCreated < 1500, plain.lib.is_unwatched())
END
in_python_batch <<<'warm_up job; sleep 1.5; served_as_stock job'

package heavy <<<'import tempfile; FOLDER = tempfile.TemporaryDirectory()'
script <<<'import gc, heavy; print(gc.get_threshold(), gc.isenabled())'
job_is_served "each standby imports for itself"
