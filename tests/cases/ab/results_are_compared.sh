#!/bin/bash
. "$(dirname "$0")/../lib.sh"

gives() { fresh && ab "${@:3}" && has out "$2" && status_is "$1"; } # STATUS TEXT ARGUMENTS...
shim='${LD_PRELOAD:+shim}'

gives 1 $'DIFFERS at line 2\n    stock: b\n    gpufast: bshim' -- sh -c "echo a; echo b$shim"
gives 0 "stdout: not comparable" -- date +%N
gives 0 "stdout: the same" --ignore '^[0-9]+$' -- sh -c 'date +%N; echo a'
gives 1 "stdout: DIFFERS" --ignore '^[0-9]+$' -- sh -c "date +%N; echo a$shim"
gives 1 "past the first 64 KiB" -- sh -c "seq 99999; echo $shim"
gives 1 $'DIFFERS at line 2\n    stock: a\n    gpufast: ashim' -- sh -c "date +%N; echo a$shim"
gives 0 "1 line is not comparable, and the others the same" -- sh -c 'date +%N; echo a'
gives 0 $'stdout: the same\n    1 timing was set aside' -- sh -c 'echo Passed 0.${#LD_PRELOAD} sec'
gives 1 "DIFFERS at line 1" -- sh -c 'echo Passed 0.${#LD_PRELOAD} sec, energy 1.${#LD_PRELOAD}'
gives 1 "stock: (the end)" -- sh -c "echo a; echo $shim | grep .; true"
gives 0 "in an order that varies" -- sh -c 'seq 30 | shuf'
gives 1 "by more than the order" -- sh -c "(seq 30; echo $shim) | shuf"
gives 1 DIFFERS -- sh -c 'printf "\0 ${#LD_PRELOAD} ms"'
gives 0 "f: the same" --compare f -- sh -c 'echo a >f'
gives 1 "f: DIFFERS" --compare f -- sh -c "echo $shim >f"
gives 1 "did not write this file" --compare f -- sh -c '[ $LD_PRELOAD ] || echo a >f'
gives 0 "no run wrote it" --compare typo -- true
gives 0 "exit status: the same" -i -- sh -c 'exit 3'
gives 1 "exit status: DIFFERS" -i -- sh -c '[ $LD_PRELOAD ]'
