#!/bin/bash
. "$(dirname "$0")/../lib.sh"

run gpufast doctor static
has out "What each level would give" "no standby with a context: it has no profile yet"
fast static sleep:20 launch
run gpufast doctor static --json
json out '.program | .mechanisms.early.applies == false and .levels.default.early == .mechanisms.early'
json out '.program.levels | .fast.early.applies and .fast.queues.cause == "queues-all" and .max.queues.applies and .fast.standby.cause == "needs-max" and .max.standby.applies'
