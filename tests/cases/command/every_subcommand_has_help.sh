#!/bin/bash
. "$(dirname "$0")/../lib.sh"

for name in $(gpufast --help | awk '/^  /{print $1}'); do
    gpufast "$name" --help | grep "^Usage: gpufast $name"
done >usages
has usages "gpufast doctor" "gpufast shell" "gpufast status"
equal "$(gpufast --version)" "gpufast $(sed -n 's/.*GPUFAST_VERSION "\(.*\)"/\1/p' "$SOURCE/include/gpufast.h")"
