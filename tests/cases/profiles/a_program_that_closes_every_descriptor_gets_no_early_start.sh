#!/bin/bash
. "$(dirname "$0")/../lib.sh"

for closing in 'closefrom(3)' 'for (int n = 3; n < 99; n++) close(n)'; do
    fresh
    program app -l:libcudart.so.13 <<<"int main() { usleep(30000); $closing; return cudaDeviceSynchronize(); }"
    fast ./app
    fast ./app
    has log "early: skipped: it closes descriptors"
done
