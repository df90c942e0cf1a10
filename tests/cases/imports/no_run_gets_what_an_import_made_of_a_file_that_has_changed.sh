#!/bin/bash
. "$(dirname "$0")/../python.sh"

export GPUFAST_IMPORTS=library
shared=$(mktemp -d -p /dev/shm) && trap 'rm -r "$shared"' EXIT
mkdir styles v1 v2
ln -s v1 latest
echo 1 >"$shared/rate"
build() { library "$PWD/libkernels.so" <<<"int version(void) { return $1; }"; }
build 1
package library <<END
import ctypes, os
FOUND = (1, os.path.exists("$PWD/plotrc"), os.listdir("$PWD/styles"), os.path.realpath("$PWD/latest"),
         open("$shared/rate").read(), ctypes.CDLL("$PWD/libkernels.so").version())
END
script <<<'import library; print(library.FOUND)'
declare -fx build
SHARED=$shared in_python_batch <<'END'
warm_up job
touch unrelated.txt
for change in 'touch plotrc' 'touch styles/paper' 'ln -sfn v2 latest' 'echo 2 >$SHARED/rate' 'build 2' \
    'sed -i "s/(1,/(2,/" $SITE/library.py' 'package library/__init__ <<<"FOUND = 3"'; do
    served_as_stock job
    eval "$change"
    as_stock job
    has err "something has changed since its imports were done"
    until_true is_idle
done
END
