/* The driver keeps other threads' work out of a stream for the whole of a pageable copy, so a copy
 * never sees half of a kernel's writes. A staged copy is many calls, and takes a turn for the same
 * effect: other threads' calls that would be ordered with its stream wait until it ends. */
#pragma once

#include "common/base.h"

#include <cuda.h>

/* Around each of the program's calls that gives a stream work. `stream` is NULL if unknown. */
void turn_enter_call(CUstream stream);
void turn_leave_call(void);

/* Inside such a call, with signals blocked. Returns true once no other call is under way. Returns
 * false if one still is at the deadline, or if a copy in an unrelated stream has the turn. */
bool turn_take(CUstream stream, int64_t patience_ns);
void turn_end(void);

void turns_reset_in_child(void);
