#!/bin/bash
. "$(dirname "$0")/../lib.sh"

each_misses namespaces <<'C'
unshare(CLONE_NEWUTS)
unshare(CLONE_NEWIPC)
unshare(CLONE_NEWNS)
unshare(CLONE_NEWCGROUP)
C
