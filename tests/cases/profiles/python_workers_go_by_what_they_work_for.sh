#!/bin/bash
. "$(dirname "$0")/../lib.sh"

export PYTHONPATH=$CASES PYTHONDONTWRITEBYTECODE=1
mkdir one two
tee one/train.py >two/train.py <<'P'
import multiprocessing, subprocess, sys, gpu
if __name__ == "__main__" and sys.argv[1] == "xdist":
    command = [sys.executable, "-u", "-c", "import sys;exec(eval(sys.stdin.readline()))"]
    subprocess.run(command, input=b"'import gpu; gpu.use_card()'\n", check=True)
elif __name__ == "__main__":
    worker = multiprocessing.get_context(sys.argv[1]).Process(target=gpu.use_card)
    worker.start()
    worker.join()
P
for way in spawn forkserver xdist; do
    rm -rf gpufast
    fast "$PYTHON" one/train.py $way && fast "$PYTHON" one/train.py $way
    has log "profile: applied"
    fast "$PYTHON" two/train.py $way
    has log "this is a first run"
done
