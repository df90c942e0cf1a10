/* The node's processes, from /proc. */
#pragma once

#include "common/base.h"

struct process {
    int pid;
    int parent;
    int terminal; /* its controlling one, or 0 */
    char state;
    char name[64];
    uint64_t started; /* in clock ticks since the boot */
    uint64_t blocked; /* by its main thread; bit n-1 is signal n */
    uint64_t ignored;
    uint64_t caught;
};

/* The start of a file in /proc/PID, or "". */
const char *process_file(int pid, const char *name, char *text, size_t size);

bool process_read(int pid, struct process *process);
bool process_is_alive(int pid);
bool process_is_stopped(int pid);
bool process_descends_from(int pid, int ancestor);

/* All of a file in /proc/PID that holds strings, as `cmdline` does, and an array of them that ends
 * with NULL. They lie one after the other, and stay allocated. */
struct strings {
    char **each; /* NULL if the file cannot be read */
    size_t count;
    char *start;
    size_t size;
};
struct strings process_strings(int pid, const char *name);

/* Gives the pid of the first process for which `matches` is true, or 0. */
int processes_find(bool (*matches)(const struct process *process, void *data), void *data);

/* Whether the process has a file open, or mapped, whose path holds `part`. */
bool process_has_open(int pid, const char *part);
bool process_has_mapped(int pid, const char *part);

/* A variable's value in the environment that the process started with, or NULL. */
const char *process_variable(int pid, const char *name, char *value, size_t size);

bool process_runs_file(int pid, const char *path);
