#!/bin/bash
. "$(dirname "$0")/../lib.sh"

root=$(findmnt -nt cgroup2 -o TARGET | head -n 1)
group=$root$(sed -n 's/^0:://p' /proc/self/cgroup)/gpufast-test-$$
{ [ -n "$root" ] && mkdir "$group"; } || skip "no cgroup can be made"
trap 'until_true rmdir "$group" 2>/dev/null' EXIT
launcher_that <<<"if (write(open(\"$group/cgroup.procs\", O_WRONLY | O_CLOEXEC), \"0\", 1) < 0) return 1"
with_misses cgroup
