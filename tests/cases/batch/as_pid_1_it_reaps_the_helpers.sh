#!/bin/bash
. "$(dirname "$0")/../lib.sh"

needs_container
run "${CONTAINER[@]}" gpufast batch --log 1 sh -c 'for _ in 1 2 3; do static launch; done; sleep 0.5; ps -e -o stat= | grep -c Z'
counts err "exit: applied" 3
has out $'launch = 1\n0\n'
