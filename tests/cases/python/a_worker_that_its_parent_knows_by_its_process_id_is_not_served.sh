#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy </dev/null
cat >job.py <<'END'
import multiprocessing, os, gpu, heavy
def work(queue):
    gpu.use_card(); queue.put(os.getpid())
if __name__ == "__main__":
    context = multiprocessing.get_context("spawn")
    for _ in range(4):
        worker = context.Process(target=work, args=[queue := context.SimpleQueue()])
        worker.start(); print(queue.get() == worker.pid); worker.join()
END
job_is_served
has err python_worker
