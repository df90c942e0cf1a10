#!/bin/bash
. "$(dirname "$0")/../python.sh"

script <<<'import library; print(library.check())'
while IFS='|' read -r cause source check; do
    package library <<<"import atexit, mmap, multiprocessing, os; $source; check = lambda: $check"
    job_is_served "$cause"
done <<'END'
maps shared memory|memory = mmap.mmap(-1, 8)|(memory[0], memory.write(b"x"))
maps shared memory|lock = multiprocessing.Lock()|lock.acquire(False)
takes its process ID in library|atexit.register(lambda owner=os.getpid(): print(owner == os.getpid()))|0
END
