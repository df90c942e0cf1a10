/* The node's processes, from /proc. */
#ifndef GPUFAST_PROCESSES_H
#define GPUFAST_PROCESSES_H

#include "cli/util/cli.h"

struct process {
    int pid;
    int parent;
    char state;
    char name[64];
};

bool process_is_alive(int pid);
void for_each_process(void (*visit)(const struct process *process, void *data), void *data);

/* "name (pid)" of each process that has the driver up, as far as this user may see. Unlike
 * nvidia-smi's list, it includes those with no context. */
struct list driver_users(void);

#endif
