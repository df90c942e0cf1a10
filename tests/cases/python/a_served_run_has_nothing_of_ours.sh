#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy <<<'import logging, threading'
native library <<<'int is_unwatched(void) { return (void *)getenv == dlsym(RTLD_DEFAULT, "getenv"); }'
script <<'END'
import gc, logging, os, signal, sys, threading, heavy, library
own = [number for number in map(int, os.listdir("/proc/self/fd")) if number < 256]
print(own, len(sys.meta_path), type(sys.argv), type(os.environ._data), gc.get_threshold(), gc.isenabled(), __import__)
print(signal.pthread_sigmask(signal.SIG_BLOCK, []), os.get_blocking(0), sys.stdin.read(), sys.getprofile(), sys.flags)
print(logging.makeLogRecord({}).relativeCreated < 1500, library.lib.is_unwatched(), sys.stdout, sys.prefix)
print(threading.main_thread().native_id == os.getpid(), logging.Logger.isEnabledFor.__name__)
END
in_python_batch <<<'warm_up job; sleep 1.5; served_as_stock job'
