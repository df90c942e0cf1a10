#include "shim/core/task.h"

#include "common/system/host.h"
#include "common/system/limits.h"
#include "shim/core/driver.h"
#include "shim/core/loaded/objects.h"
#include "shim/core/state/futex_table.h"
#include "shim/core/state/lock.h"
#include "shim/core/state/signals.h"

#include <dlfcn.h>
#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LOOK_AGAIN_NS = 100000000 };

static THREAD_LOCAL bool inside_task;

static bool advance(struct task *task, int from, int to)
{
    return atomic_compare_exchange_strong(&task->state, &from, to);
}

static void run_claimed(struct task *task)
{
    inside_task = true;
    task->run(task->argument);
    inside_task = false;
    task->state = TASK_DONE;
    syscall(SYS_futex, &task->state, FUTEX_WAKE_PRIVATE, INT_MAX, NULL);
}

static void *task_thread(void *argument)
{
    struct task *task = argument;
    Dl_info unused;
    dladdr(task, &unused);
    CUcontext none = NULL;
    if (driver_started_here() && task->state == TASK_QUEUED && driver.cuInit(0) == CUDA_SUCCESS)
        driver.cuCtxGetCurrent(&none);
    if (advance(task, TASK_QUEUED, TASK_RUNNING)) {
        task->thread = pthread_self();
        task->background = task->joinable = true;
        run_claimed(task);
    } else {
        pthread_detach(pthread_self());
    }
    return NULL;
}

bool task_start(struct task *task, void (*run)(int argument), int argument)
{
    BLOCK_SIGNALS();
    lock_take(LOCK_STATE);
    if (task->state == TASK_NEW) {
        task->run = run;
        task->argument = argument;
    }
    bool started = advance(task, TASK_NEW, TASK_QUEUED);
    lock_release(LOCK_STATE);
    return started && thread_start(&(pthread_t){0}, task_thread, task);
}

void task_renew(struct task *task)
{
    advance(task, TASK_DONE, TASK_NEW);
}

bool task_is_this_thread(void)
{
    return inside_task;
}

bool task_is_pending(const struct task *task)
{
    int state = task->state;
    return (state == TASK_QUEUED || state == TASK_RUNNING) && !inside_task;
}

/* A thread's end runs driver code too, which must not meet the driver's own exit handler. */
static void join(struct task *task)
{
    BLOCK_SIGNALS();
    struct timespec limit;
    clock_gettime(CLOCK_REALTIME, &limit);
    limit.tv_sec++;
    if (atomic_exchange(&task->joinable, false) &&
        pthread_timedjoin_np(task->thread, NULL, &limit) != 0)
        pthread_detach(task->thread);
}

void task_wait(struct task *task, int64_t deadline)
{
    if (inside_task || !(task_is_pending(task) || task->joinable))
        return;
    KEEP_ERRNO();
    DISABLE_CANCELLATION();
    if (!deadline) {
        BLOCK_SIGNALS();
        if (advance(task, TASK_QUEUED, TASK_RUNNING))
            run_claimed(task);
    }
    for (int state = 0; (state = task->state) != TASK_DONE && (!deadline || now_ns() < deadline);)
        syscall(SYS_futex, &task->state, FUTEX_WAIT_PRIVATE, state,
                &(struct timespec){.tv_nsec = LOOK_AGAIN_NS});
    if (!deadline)
        join(task);
}

bool task_cancel(struct task *task)
{
    return advance(task, TASK_NEW, TASK_DONE) || advance(task, TASK_QUEUED, TASK_DONE);
}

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
    BLOCK_SIGNALS();
    size_t size = STACK_SIZE;
    objects_find(add_thread_locals, &size);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, size);
    futex_table_before_thread();
    bool started = pthread_create(thread, &attributes, body, argument) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

void threads_run(size_t count, void *(*body)(void *), void *argument)
{
    static _Atomic bool taken;
    bool shares = count > 1 && !atomic_exchange(&taken, true);
    KEEP_ERRNO();
    DISABLE_CANCELLATION();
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
}
