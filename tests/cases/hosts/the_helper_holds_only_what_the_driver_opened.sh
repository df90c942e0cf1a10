#!/bin/bash
. "$(dirname "$0")/../lib.sh"

mkdir dev
setsid -w gpufast batch -q --log summary -- bash -c "
    exec 7>dev/nvidiactl &&
    LD_PRELOAD=$SHIM static launch 'finally:sh:sleep 0.1; for p in \$(pgrep -s 0 -x gpufast-helper); do ls -l /proc/\$p/fd; done >held'" 2>log
has held "/memfd:/dev/nvidiactl"
lacks held "$PWD/dev/nvidiactl"
