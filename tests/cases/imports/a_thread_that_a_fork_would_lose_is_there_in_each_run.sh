#!/bin/bash
. "$(dirname "$0")/../python.sh"

native arrow <<'END'
static _Atomic int ticks;
static void *tick(void *unused) { for (;; usleep(1000)) ticks++; }
__attribute__((constructor)) static void start(void) { pthread_create(&(pthread_t){0}, NULL, tick, NULL); }
int is_ticking(void) { int before = ticks; for (int i = 0; i < 2000 && ticks == before; i++) usleep(1000); return ticks != before; }
END
script <<<'import arrow; print(arrow.lib.is_ticking())'
job_is_served "leaves a thread that a fork would lose, so each standby imports for itself"
