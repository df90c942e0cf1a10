#!/bin/bash
. "$(dirname "$0")/../python.sh"

package library <<<'import os; VALUE = os.getenv("CHOICE")'
script <<<'import library; print(library.VALUE)'
in_python_batch <<'END'
for choice in a b; do CHOICE=$choice warm_up job; done
for choice in a b a b; do CHOICE=$choice served_as_stock job; done

for choice in {1..8}; do CHOICE=$choice warm_up job; done
until_true eval '[ "$(in_batch_named gpufast-templat | wc -l)" = 5 ]' # the first, and four branches
END
