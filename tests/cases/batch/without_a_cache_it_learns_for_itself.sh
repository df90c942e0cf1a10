#!/bin/bash
. "$(dirname "$0")/../lib.sh"

run XDG_CACHE_HOME=/dev/null gpufast batch --queues learned sh -c 'static launch; static launch'
has calls "queues 2,"
