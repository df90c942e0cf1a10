#!/bin/bash
. "$(dirname "$0")/../python.sh"

script <<<'"""What it is for."""
import library; print(library.check())'
while IFS='|' read -r cause source check; do
    package library <<<"import gc, mmap, os, random, signal, sys, tempfile, time; $source; check = lambda: $check"
    job_imports_itself "library $cause"
done <<'END'
asks for a process ID|answer = os.getpid()|answer == os.getpid()
asks for a process ID|answer = open("/proc/self/cmdline").read()|answer
reads the clock|answer = time.time()|answer > 0
reads the clock|answer = time.monotonic()|answer > 0
takes entropy|answer = os.urandom(4)|len(answer)
takes entropy|answer = open("/dev/urandom", "rb").read(4)|len(answer)
seeds a shared generator|random.seed(7)|random.random()
reads sys.argv|answer = sys.argv[1:]|answer
reads sys.argv|answer = sys.argv|answer
uses __main__|answer = sys.modules["__main__"].__doc__|answer
looks at its importer|answer = sys._getframe(0).f_code.co_name|answer
makes a temporary directory|folder = tempfile.TemporaryDirectory()|os.path.isdir(folder.name)
maps shared memory|memory = mmap.mmap(-1, 8)|(memory[0], memory.write(b"x"))
changes a signal's handling|signal.signal(signal.SIGUSR1, lambda *_: print("caught"))|signal.raise_signal(signal.SIGUSR1)
changes a setting|os.umask(0o77)|os.umask(0)
leaves a descriptor open|file = open(__file__)|file.read(6)
replaces a standard stream|import io; sys.stdin = io.StringIO("mine")|input()
changes the collector's settings|gc.disable()|gc.isenabled()
END
