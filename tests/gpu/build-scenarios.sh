#!/bin/sh
# Usage: build-scenarios.sh TOOLKIT FOLDER SOURCE...
# Builds the scenario program with one toolkit's static and shared runtime.
set -eu
toolkit=$1 folder=$2
shift 2
version=$("$toolkit/bin/nvcc" --version | sed -n 's/.*release \([0-9.]*\),.*/\1/p')
runtime=$(find -L "$toolkit/" -maxdepth 4 -name "libcudart.so.${version%.*}" | head -n 1)
mkdir -p "$folder/$version"
cp -L "$runtime" "$folder/$version/"
for linking in static shared; do
    "$toolkit/bin/nvcc" -ccbin g++ -w -O2 -arch=all-major -D_GNU_SOURCE -Itests/fixtures/steps "$@" \
        -cudart $linking -L"${runtime%/*}" -o "$folder/scenario-$version-$linking" -ldl -lpthread
done
