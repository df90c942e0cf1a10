#!/bin/bash
. "$(dirname "$0")/../python.sh"

package heavy </dev/null
script <<<'__import__("heavy")'
in_python_batch --imports "heavy, json" <<<'warm_up job; outcome job >/dev/null'
equal "$(imports_of heavy)" 3
script <<<'import heavy'
in_python_batch --imports off <<<'warm_up job; outcome job >/dev/null; lacks err imports:'
equal "$(imports_of heavy)" 7
gpufast batch --imports "heavy;rm" -- true 2>err && fail "that is no list of modules"
has err "auto, off, or modules"
