/* Stops one thread before each of its system calls, whatever code makes it, and asks a judge.
 *
 * This is the kernel's syscall user dispatch (Linux 5.11, x86-64). Unlike a seccomp filter it can
 * be switched off without a trace, and unlike ptrace it costs about 2 us a call. It needs a handler
 * for SIGSYS, which exists only between dispatch_begin and its end. Threads and child processes do
 * not inherit it. */
#pragma once

#include "common/base.h"

enum { NO_SYSTEM_CALL = -1 };

struct system_call {
    long number; /* NO_SYSTEM_CALL for one that cannot be followed, or a SIGSYS from elsewhere */
    long arguments[6];
    long result; /* for RULING_ANSWERED */
};

enum ruling {
    RULING_ALLOW,    /* the kernel gets the call */
    RULING_ANSWERED, /* the judge has set `result`, and the kernel never sees the call */
    RULING_END       /* dispatch ends, and then the kernel gets the call */
};

/* It runs in a signal handler, with every signal blocked, so it must not allocate or take a lock.
 * Its own system calls go straight to the kernel. */
typedef enum ruling dispatch_judge(struct system_call *call);

bool dispatch_is_available(void);

/* For the calling thread. Returns false if the kernel refuses. */
bool dispatch_begin(dispatch_judge *judge);

/* Outside the judge, and on the same thread. */
void dispatch_end(void);

/* The shim's own system calls, such as those that save a profile, are not the program's. */
bool dispatch_pause(void);
void dispatch_resume(const bool *was_on);
#define PAUSE_DISPATCH() UNDONE_BY(dispatch_resume) bool dispatch_was_on = dispatch_pause()
