#!/bin/bash
. "$(dirname "$0")/../lib.sh"

needs_huge_pages
built plugin_without_init.so -shared -fPIC -nostartfiles
built pins_for_plugin -rdynamic
same ./pins_for_plugin before
same GPUFAST_LOG=1 ./pins_for_plugin after
has err "pinned: applied"
