/* From Linux 6.17 on a process has a futex table of its own, which grows with its threads. While
 * it grows, for some tens of milliseconds, the kernel holds the address space, even past exit. The
 * program's file would then be "Text file busy", and its memory still taken, because of threads
 * that the shim started. */
#pragma once

/* Gives a process that has had no thread yet the largest table that it could grow to. */
void futex_table_prepare(void);

/* Does that too, or else notes how far one more thread makes the table grow. */
void futex_table_before_thread(void);

/* Waits until it has grown so far. */
void futex_table_await(void);
