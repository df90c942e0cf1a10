#!/bin/bash
. "$(dirname "$0")/../lib.sh"

fails() { ab "${@:2}" && status_is 1 && has err "$1"; } # TEXT ARGUMENTS...

fails "status 7 in arm 'stock'; the end of its stderr" -- sh -c 'seq 9999 >&2; exit 7'
has err $'9998\n9999\n'
fails "status 139 in arm 'gpufast'" -- sh -c '[ ! $LD_PRELOAD ] || kill -SEGV $$'
fails "was killed by SIGABRT" -- sh -c 'kill -ABRT $$'
fails $'the end of its stdout:\nwhy\n' -- sh -c 'echo why; false'
fails "add --shell sh" 'sleep 1 | cat'
echo lost >input
fails "add --input -" -- grep -q . <input
fails "add --input -" -- grep -q . < <(echo lost)
fails "status 127" -i -- no-such-program
fails "took over 100.0 ms" --timeout 100ms -- sleep 60
fails "--prepare ended with status 1" --prepare 'echo oops; false' -- true
fails "--prepare took over 100.0 ms" --timeout 100ms --prepare 'sleep 60' -- true
fails "--setup ended with status 1" --setup false -- true
