#!/bin/bash
. "$(dirname "$0")/../lib.sh"

needs_huge_pages
logged static pin:64 'sh:grep -h ShmemPmdMapped /proc/$PPID/smaps_rollup | tr -d " "' unpin
has out ShmemPmdMapped:
lacks out ShmemPmdMapped:0kB
has calls cuMemHostUnregister
lacks calls cuMemHostAlloc
