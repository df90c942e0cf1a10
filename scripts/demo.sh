#!/bin/sh
# Installs what it needs, and shows the speed-up: on the GPU if there is one, else simulated.
set -e
cd "$(dirname "$0")/.."
export PATH="$PWD/build:$PATH"

show() { # COMMAND...
    gpufast ab -r 4 --back-to-back 0 --breakdown 1 -- "$@"
    printf '\nA sweep of 24 runs under gpufast batch --level max, and then gpufast status:\n'
    # shellcheck disable=SC2016 # the inner shell expands it
    exec gpufast batch --level max -- sh -c 'seq 24 | xargs -P4 -I{} "$@" >/dev/null; gpufast status' - "$@"
}

if nvidia-smi -L >/dev/null 2>&1; then
    scripts/setup.sh nvcc
    make -s -j"$(nproc)" all build/examples/legacy
    if build/examples/legacy >/dev/null; then
        echo "examples/legacy.cu, on this machine's GPU:"
        show build/examples/legacy
    fi
    echo "The example does not run on this GPU, even without gpufast."
fi
scripts/setup.sh
make -s -j"$(nproc)" all build/sim/libcuda.so.1 build/sim/static
echo "No usable GPU: these times are SIMULATED, with made-up costs close to a real card's."
export SIM_NODE="$PWD/build/sim/node" LD_LIBRARY_PATH="$PWD/build/sim" SIM_INIT_MS=110 SIM_CONTEXT_MS=130 SIM_EXIT_MS=110
show build/sim/static set:0 launch
