#!/bin/bash
. "$(dirname "$0")/../lib.sh"

each_misses scheduling <<'C'
prctl(PR_SET_TIMERSLACK, 1234)
sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0})
syscall(SYS_ioprio_set, 1, 0, 3 << 13 /* idle */)
prctl(57 /* PR_SET_IO_FLUSHER */, 1, 0, 0, 0)
C
