#!/bin/bash
. "$(dirname "$0")/../python.sh"

package plain </dev/null
package noisy <<<'print("hello")'
script <<<'import gpu, plain, noisy'
in_python_batch <<'END'
warm job
# A stand-in and its other end for each standard stream, the notes, and the socket to the server.
is_tidy() { [ "$(files_of "$(in_batch_named gpufast-templat | tail -n 1)" | wc -l)" = 8 ]; }
until_true is_tidy
END
