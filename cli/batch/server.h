/* Brings launches and standbys together. It starts no process: the pool (pool.h) decides, and this
 * passes the messages (protocol.h). All signals are blocked in its process. */
#ifndef GPUFAST_CLI_BATCH_SERVER_H
#define GPUFAST_CLI_BATCH_SERVER_H

#include "common/policy/standby/pool.h"

/* Gives -1, with a warning, on failure. */
int server_listen(const char *path);

/* Serves the descendants of its parent until SIGTERM. Then it ends the templates and the standbys
 * that have no job, and waits for them. Without a listener it only waits for the signal. */
void server_run(int listener, struct pool_limits limits);

#endif
