#!/bin/bash
. "$(dirname "$0")/../python.sh"

package stranger/__init__ </dev/null
package stranger/inner </dev/null
script <<<'__import__("stranger.inner")'
in_python_batch --imports "stranger.inner, json" <<<'warm_up job; warm_up job; served_as_stock job; lacks err "stranger 0"'
in_python_batch --imports off <<<'warm job; served job; lacks err imports:'
gpufast batch --imports "heavy;rm" -- true 2>err && fail "that is no list of modules"
has err "auto, off, or modules"
