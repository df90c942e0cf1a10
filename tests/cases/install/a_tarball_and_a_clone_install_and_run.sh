#!/bin/bash
. "$(dirname "$0")/../lib.sh"

git -C "$SOURCE" rev-parse HEAD || skip "this is no git checkout"
make_here -C "$SOURCE" BUILD="$PWD" dist
tar xf gpufast-*.tar.gz && mv gpufast-*/ source
git clone -q "file://$SOURCE" clone
diff -r -x .git source clone # so one build stands for both

make_here -C source install PREFIX="$PWD/p" CFLAGS=-O0
rm -rf source
does_main_job p/bin/gpufast run --log summary --
