#!/bin/bash
. "$(dirname "$0")/../lib.sh"

needs real-runtime
same real-runtime set:0 peek flags:4 last count malloc
has calls cuGetExportTable
shimmed real-runtime entry
has out "entry = 9727" # its first instruction is now the jump, ff 25
same LD_LIBRARY_PATH= real-runtime set:0 last flags:4 last
