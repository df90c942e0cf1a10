/* The keeper's state: one file for each user, host, job and set of visible cards. Locks on its
 * bytes say who is there, so a killed process leaves nothing stale. */
#pragma once

#include "common/base.h"

enum keeper_lock {
    KEEPER_RUNS, /* held by the keeper */
    KEEPER_READY /* and this too, once the driver is up */
};

void keeper_folder(char *path, size_t size);

/* Gives -1 with errno set; EPERM for a folder that is not private to this user. */
int keeper_state_open(bool create);
int keeper_state_open_path(const char *path);

/* Removes the open `file`, unless its name now belongs to another. */
void keeper_state_remove(int file);

bool keeper_state_was_removed(int file);

/* How long cuInit took with no keeper, for the estimate of what one saves. 0: not known. */
void keeper_state_write(int file, int64_t cold_start_ns);
int64_t keeper_state_cold_start(int file);

bool keeper_state_lock(int file, enum keeper_lock lock);

/* The pid of another process that holds the lock, -1 if it is in another PID namespace, or 0. */
int keeper_state_holder(int file, enum keeper_lock lock);
