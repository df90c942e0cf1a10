#include "shim/core/thread.h"

#include "common/system/host.h"
#include "common/system/limits.h"
#include "shim/core/loaded/objects.h"
#include "shim/core/state/futex_table.h"
#include "shim/core/state/signals.h"

#include <errno.h>
#include <stdatomic.h>

enum { STACK_SIZE = 1 << 20, MAX_THREADS = 16 };

static bool add_thread_locals(const struct object *object, void *size)
{
    const Elf64_Phdr *segment = object_segment(object, PT_TLS, NULL);
    *(size_t *)size += segment ? segment->p_memsz + segment->p_align : 0;
    return false;
}

/* Not the default stack, which is as large as `ulimit -s`. glibc takes the program's thread-local
 * variables out of it. */
bool thread_start(pthread_t *thread, void *(*body)(void *), void *argument)
{
    if (host_limits_address_space())
        return false;
    sigset_t before = signals_block();
    size_t size = STACK_SIZE;
    objects_find(add_thread_locals, &size);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, size);
    futex_table_before_thread();
    bool started = pthread_create(thread, &attributes, body, argument) == 0;
    pthread_attr_destroy(&attributes);
    signals_restore(&before);
    return started;
}

void threads_run(size_t count, void *(*body)(void *), void *argument)
{
    static _Atomic bool taken;
    bool shares = count > 1 && !atomic_exchange(&taken, true);
    int saved_errno = errno;
    int cancel_state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    size_t processors = shares ? (size_t)limits_processors() : 1;
    pthread_t others[MAX_THREADS - 1];
    size_t started = 0;
    while (started < COUNT_OF(others) && started + 1 < count && started + 1 < processors &&
           thread_start(&others[started], body, argument))
        started++;
    body(argument);
    while (started)
        pthread_join(others[--started], NULL);
    if (shares)
        taken = false;
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
}
