/* Watching over the processes that the command starts, and no others. */
#pragma once

#include "cli/util/cli.h"

/* The signals that would end this process, less those that it inherited as ignored. */
sigset_t ending_signals(void);

/* Ends this process as the wait status says that another ended. */
_Noreturn void end_like(int status);

/* Returns in a new process, which adopts orphans and takes over the ending signals. The old one
 * keeps the children that it inherited from a shell's exec, passes signals on, and ends as the new
 * one does. */
void children_adopt(void);

/* For poll: it is readable after a signal, SIGCHLD too. */
int children_signals(void);

/* Gives true if a stop has been asked for since the last call. */
bool children_take_signals(void);

/* The signal that asked for a stop, or 0. */
int children_interrupted(void);

/* Reaps what `which` means to waitpid. Gives false if some of it outlasts the time. */
bool children_reap(int which, int milliseconds);

/* Ends every remaining descendant, and waits for it. */
void children_end_all(void);
