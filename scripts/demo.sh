#!/bin/sh
# Installs what it needs, and shows the speed-up: on the GPU if there is one, else simulated.
# shellcheck disable=SC2086 # the options split into words
set -e
cd "$(dirname "$0")/.."
levels="--variant GPUFAST_LEVEL=fast --variant GPUFAST_LEVEL=max --back-to-back 0 --breakdown 1"
if nvidia-smi -L >/dev/null 2>&1; then
    scripts/setup.sh nvcc
    make -s -j"$(nproc)" all build/examples/legacy
    if build/examples/legacy >/dev/null; then
        echo "examples/legacy.cu, on this machine's GPU:"
        exec build/gpufast ab -r 5 $levels -- build/examples/legacy
    fi
    echo "The example does not run on this GPU, even without gpufast."
fi
scripts/setup.sh
make -s -j"$(nproc)" all build/sim/libcuda.so.1 build/sim/static
echo "No usable GPU: these times are SIMULATED, with made-up costs close to a real card's."
SIM_NODE=$PWD/build/sim/node LD_LIBRARY_PATH=$PWD/build/sim SIM_INIT_MS=110 SIM_CONTEXT_MS=130 SIM_EXIT_MS=110 \
    build/gpufast ab -r 4 $levels -- build/sim/static set:0 launch
