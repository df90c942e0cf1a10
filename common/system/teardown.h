/* How the driver's descriptors, and the helpers that hold them, are told from anything else. No
 * name or path counts, since a user's file or process may have any. */
#pragma once

#include "common/base.h"

/* Marks an open file as the driver's own. The mark goes with it through dup and execve. */
void teardown_mark(int descriptor);
bool teardown_is_marked(int descriptor);

/* Whether this process has a marked descriptor. On WSL2 another library opens the device. */
bool teardown_has_device(void);

/* Closes the marked descriptors, which may take as long as the driver's teardown. Then closes the
 * one from teardown_announce. */
void teardown_finish(void);

/* Gives a descriptor, or -1. Until its last copy is closed, a teardown counts as under way. */
int teardown_announce(void);

/* Whether one that was announced before `time` is still under way, in any user's process. */
bool teardown_is_under_way(int64_t time);
