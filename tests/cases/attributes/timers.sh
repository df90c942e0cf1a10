#!/bin/bash
. "$(dirname "$0")/../lib.sh"

launcher_that <<'C'
setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value = {100}}, NULL)
C
with_misses timers
