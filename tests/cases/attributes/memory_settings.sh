#!/bin/bash
. "$(dirname "$0")/../lib.sh"

each_misses memory_settings <<'C'
write(open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC), "777", 3) < 0
write(open("/proc/self/coredump_filter", O_WRONLY | O_CLOEXEC), "1", 1) < 0
syscall(SYS_set_mempolicy, 3 /* interleave */, &(long){1}, 64)
syscall(SYS_personality, 0x0020000 /* UNAME26 */) < 0
prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0)
prctl(65 /* PR_SET_MDWE */, 1, 0, 0, 0)
prctl(67 /* PR_SET_MEMORY_MERGE */, 1, 0, 0, 0)
prctl(PR_MCE_KILL, PR_MCE_KILL_SET, PR_MCE_KILL_EARLY, 0, 0)
C
