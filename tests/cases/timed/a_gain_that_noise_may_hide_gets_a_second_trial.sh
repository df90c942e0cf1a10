#!/bin/bash
# In every other run the setting gains 100 ms, and in the others nothing.
. "$(dirname "$0")/../lib.sh"

run gpufast tune -r 2 -w 0 --try exit -- static count 'sh:[ $GPUFAST_EXIT ] && { rmdir turn || ! mkdir turn; } || sleep 0.1'
counts out "dropped: no significant" 2
has out "more --runs may show a gain"
