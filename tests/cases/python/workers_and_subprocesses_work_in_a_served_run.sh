#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy </dev/null
script <<'END'
import multiprocessing, subprocess, sys, gpu, heavy
if __name__ == "__main__":
    gpu.use_card()
    for way in "fork", "spawn", "forkserver":
        with multiprocessing.get_context(way).Pool(2) as pool:
            print(pool.map(abs, [-1, -2]), flush=True)
    subprocess.run([sys.executable, "-c", "print('child')"])
END
sed -i '$d' job.py
job_is_served
