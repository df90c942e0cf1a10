#!/bin/bash
. "$(dirname "$0")/../lib.sh"

program app -l:libcudart.so.13 <<<'__thread char large[4 << 20]; int main() { return cudaSetDevice(large[0]); }'
same GPUFAST_LOG=1 ./app
has err "defer: applied"
