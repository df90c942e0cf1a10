/* The server's lines for GPUFAST_LOG=debug: each message that it hears, and each of the pool's
 * decisions. They go to the file to which templates and standbys write theirs. */
#pragma once

#include "common/policy/standby/pool.h"

/* Without this call nothing is written. */
void trace_into(const char *path);

/* `message` is NULL if the sender has gone. */
void trace_message(const char *role, int pid, const struct message *message);
void trace_action(const struct pool_action *action, int launch_pid, int standby_pid);
