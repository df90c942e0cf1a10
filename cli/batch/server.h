/* Brings launches and standbys together, and is the parent of the runs. common/batch/protocol.h has
 * the messages. All signals are blocked in its process. */
#ifndef GPUFAST_CLI_BATCH_SERVER_H
#define GPUFAST_CLI_BATCH_SERVER_H

#include "common/base.h"

/* Gives -1, with a warning, on failure. */
int server_listen(const char *path);

/* Serves the descendants of its parent until SIGTERM. Without a listener it only waits for that. */
void server_run(int listener, int most_standbys);

/* Ends the standbys that have no job, and waits for them. Gives whether any job is still running.
 */
bool server_end_standbys(void);

/* Such a job was left in the background, and would have outlived the batch without a standby too.
 */
void server_see_jobs_out(void);

#endif
