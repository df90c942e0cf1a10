/* A Python run begins on probation: it has no effect outside its process, so its launch can still
 * take the job back and run it from the start. Its output is held in memory that the two share.
 *
 * One word in that memory decides. Either may change it from PROBATION_ON, once: the run to
 * PROBATION_PASSED before its first effect, and the launch or the run to PROBATION_FAILED. The
 * launch runs the job only after PROBATION_FAILED, so every effect happens once. */
#include "shim/standby/job.h"

#include "shim/guard/acts.h"
#include "shim/track/before_init.h"

#include <poll.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { HELD_BYTES = 1 << 15, HELD_WRITES = 1024 };

struct probation {
    _Atomic enum probation_state state;
    _Atomic int64_t deadline; /* 0 until the run has set it */
    enum setback setback;
    char detail[DETAIL_SIZE];
    _Atomic size_t write_count;
    struct held_write {
        int stream;
        size_t end; /* in `bytes` */
    } writes[HELD_WRITES];
    char bytes[HELD_BYTES];
};

static struct {
    struct probation *shared; /* NULL outside probation */
    int proxy;                /* the run's socket to it */
    char why_no_exit[DETAIL_SIZE];
    bool may_start_command;
    bool has_started_command;
} probation;

static struct probation *map(int memory)
{
    void *shared =
        mmap(NULL, sizeof(struct probation), PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
    return shared == MAP_FAILED ? NULL : shared;
}

static void unmap(void)
{
    munmap(probation.shared, sizeof(struct probation));
    probation.shared = NULL;
}

/* The launch's side. */

int probation_create(void)
{
    int memory = (int)syscall(SYS_memfd_create, "gpufast", 1 /* MFD_CLOEXEC */);
    struct rlimit limit; /* under a low one, ftruncate would raise SIGXFSZ */
    bool fits = getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur >= sizeof(struct probation);
    probation.shared =
        fits && ftruncate(memory, sizeof(struct probation)) == 0 ? map(memory) : NULL;
    if (probation.shared)
        return memory;
    close(memory);
    return -1;
}

static void write_all(int stream, const char *bytes, size_t size)
{
    while (size) {
        ssize_t written = write(stream, bytes, size);
        if (written > 0) {
            bytes += written;
            size -= (size_t)written;
        } else if (errno != EAGAIN || poll(&(struct pollfd){stream, POLLOUT, 0}, 1, -1) < 0) {
            return;
        }
    }
}

/* The launch writes it, since the run may have replaced its own descriptors, as pytest does. */
void probation_release_output(void)
{
    const struct probation *shared = probation.shared;
    for (size_t i = 0, start = 0; i < shared->write_count; start = shared->writes[i++].end)
        write_all(shared->writes[i].stream, shared->bytes + start, shared->writes[i].end - start);
    unmap();
}

int probation_ms_left(void)
{
    enum { FIRST_MS = 2000 };
    int64_t deadline = probation.shared->deadline;
    return deadline ? (int)MAX((deadline - now_ns()) / 1000000, 0) : FIRST_MS;
}

enum probation_state probation_judge(bool is_late, struct verdict *verdict)
{
    struct probation *shared = probation.shared;
    if (!shared) /* the run cannot have mapped it either, and so does not begin */
        return *verdict = (struct verdict){SETBACK_EFFECT, "its output cannot be held", false},
               PROBATION_FAILED;
    *verdict = (struct verdict){SETBACK_EFFECT, "it takes too long to reach them", false};
    enum probation_state state = shared->state;
    if (state == PROBATION_ON && is_late)
        state = probation_settle(&shared->state, PROBATION_FAILED);
    if (state != PROBATION_FAILED)
        return state;
    if (shared->setback) {
        verdict->setback = shared->setback;
        memcpy(verdict->detail, shared->detail, sizeof verdict->detail - 1);
    }
    unmap();
    return state;
}

/* The run's side. */

bool probation_join(int memory, int proxy)
{
    probation.proxy = proxy;
    probation.shared = map(memory);
    close(memory);
    return probation.shared;
}

bool probation_is_on(void)
{
    return probation.shared;
}

void probation_extend(int64_t ns)
{
    if (probation.shared)
        probation.shared->deadline += ns;
}

void probation_allow_command(bool allows)
{
    probation.may_start_command = allows;
}

static bool is_for_allowed_command(long call)
{
    if (call == SYS_wait4)
        return probation.has_started_command;
    bool starts = probation.may_start_command && call != SYS_execve;
    probation.may_start_command = false;
    probation.has_started_command |= starts;
    return starts;
}

void probation_fail(enum setback setback, const char *detail)
{
    dispatch_pause();
    probation.shared->setback = setback;
    snprintf(probation.shared->detail, sizeof probation.shared->detail, "%s", detail);
    probation_settle(&probation.shared->state, PROBATION_FAILED);
    shutdown(probation.proxy, SHUT_RDWR); /* an exit would close it only after the card's memory */
    for (;;)
        syscall(SYS_exit_group, 1);
}

static void pass(void)
{
    if (launch.start.driver == DRIVER_WANTED && before_init_variables_differ())
        probation_fail(SETBACK_DRIVER, "it sets a variable that the driver has read");
    if (probation_settle(&probation.shared->state, PROBATION_PASSED) != PROBATION_PASSED)
        syscall(SYS_exit_group, 1);
    bool must_wait =
        probation.shared->write_count; /* or later output could overtake what is held */
    unmap();
    message_say(probation.proxy, MESSAGE_COMMIT);
    if (must_wait)
        socket_await(probation.proxy, -1);
    close(probation.proxy);
}

void probation_pass(void)
{
    if (!probation.shared)
        return;
    KEEP_ERRNO();
    dispatch_end();
    pass();
}

void probation_forbid_exit(const char *why)
{
    snprintf(probation.why_no_exit, sizeof probation.why_no_exit, "%s", why);
}

static void judge_exit(void)
{
    if (probation.shared && *probation.why_no_exit)
        probation_fail(SETBACK_INPUT, probation.why_no_exit);
}

void probation_end_at_exit(void)
{
    judge_exit();
    probation_pass();
}

static bool hold(int stream, const struct iovec *parts, long count, long *total)
{
    struct probation *shared = probation.shared;
    size_t writes = shared->write_count;
    size_t start = writes ? shared->writes[writes - 1].end : 0;
    size_t end = start;
    for (const struct iovec *part = parts; part < parts + count; end += part++->iov_len) {
        if (part->iov_len > HELD_BYTES - end || writes == HELD_WRITES)
            return false;
        if (part->iov_len)
            memcpy(shared->bytes + end, part->iov_base, part->iov_len);
    }
    if (end > start) {
        shared->writes[writes] = (struct held_write){stream, end};
        shared->write_count = writes + 1;
    }
    *total = (long)(end - start);
    return true;
}

static enum ruling judge(struct system_call *call)
{
    struct act act = act_of(call);
    const long *given = call->arguments;
    struct iovec whole = {(void *)given[1], (size_t)given[2]};
    bool is_vector = call->number == SYS_writev;
    if (act.kind == ACT_EXIT) {
        judge_exit();
        pass();
        return RULING_END;
    }
    if (act.kind == ACT_OUTPUT && act.standard > STDIN_FILENO) {
        if (hold(act.standard, is_vector ? (const struct iovec *)given[1] : &whole,
                 is_vector ? (int)given[2] : 1, &call->result))
            return RULING_ANSWERED;
        probation_fail(SETBACK_EFFECT, "it prints more than can be held");
    }
    /* A file's position would leave out what is held. */
    bool asks_position = call->number == SYS_lseek && act.kind == ACT_STREAM &&
                         probation.shared->write_count && lseek((int)given[0], 0, SEEK_CUR) >= 0;
    if ((!act_is_effect(act.kind) && !asks_position) ||
        (act.kind == ACT_COMMAND && is_for_allowed_command(call->number)))
        return RULING_ALLOW;
    char detail[sizeof probation.shared->detail];
    snprintf(detail, sizeof detail, "it %s", act_text(act, call));
    probation_fail(SETBACK_EFFECT, detail);
}

void probation_begin(const struct job *job, int64_t longest_ns, const char *bytecode)
{
    /* The launch can give a script on stdin to the next attempt again. */
    size_t own = job->reads_script_from_stdin;
    acts_prepare(job->descriptors + own, job->descriptor_count - own, bytecode);
    probation.shared->deadline = now_ns() + longest_ns;
    if (!dispatch_begin(judge))
        probation_fail(SETBACK_EFFECT, "the kernel refuses syscall user dispatch");
}
