#!/bin/sh
# Installs what the tests need, and runs those that need no GPU.
cd "$(dirname "$0")/.." && scripts/setup.sh tests && make -s -j"$(nproc)" check
