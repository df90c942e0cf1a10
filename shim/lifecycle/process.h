/* The life of the process: load, first driver call, fork and exit. */
#pragma once

#include <cuda.h>
#include <stdbool.h>

/* From the _init of each object that is loaded, before its constructors. `caller` lies in it. */
void process_before_constructors(const void *caller);

/* `check_bindings` runs at exit, to notice a library whose driver calls passed unseen. */
void process_load(void (*check_bindings)(void));

/* The program's own cuInit, made through `init`. */
CUresult process_init_driver(CUresult (*init)(unsigned), unsigned flags);

/* For _exit and the like: leaves the profile and the record. */
void process_end_abruptly(void);

/* Waits for the shim's threads, if any is at work. `who` is for the log. */
void process_await_tasks(const char *who);

/* The program's own fork, made through `real`. */
int process_fork(int (*real)(void));
