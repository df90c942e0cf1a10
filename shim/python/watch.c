/* Guards a template's imports, and notes what they depend on.
 *
 * Every system call is seen before it is made (shim/guard). An act that the table of libraries does
 * not excuse ends the process there, so it never happens. The environment, the clock and some
 * sources of entropy need no system call; those are seen through each library's GOT slots. */
#include "shim/python/host.h"

#include "shim/core/driver.h"
#include "shim/core/loaded/symbols.h"
#include "shim/guard/acts.h"

#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A note is one of these letters, a text and a NUL. _gpufast/recorder.py reads them. */
enum { READ_VARIABLE = 'v', SET_VARIABLE = 's', READ_ENVIRON = 'e', LISTED = 'l' };
enum { TERMINAL = 't', HANDLER = 'h' };
enum { CALL_MKDIR = 83 }; /* of x86-64; aarch64 has none, and no guard */
enum { RECORDS_SIZE = 1 << 24, NOTES_SIZE = 1 << 20, RECENT_PATHS = 64 };

static struct {
    bool has_begun;
    _Atomic bool is_on;
    _Atomic bool is_paused;
    int verdict;
    char module[200]; /* whose top-level code is running */
    uint64_t excused;
    char scratch[PATH_MAX]; /* a directory that it has made with an excuse, and will remove */
    _Atomic uint64_t acts;
    char *records;
    size_t records_size;
    char *notes;
    _Atomic size_t notes_size;
    uint64_t recent[RECENT_PATHS];
    struct sigaction actions[NSIG]; /* as they were before the import */
    size_t object_count;            /* that watch_find_keeper_of_arguments has seen */
    bool searches_arguments;
    int (*shm_open)(const char *, int, mode_t);
} watch;

bool watch_pause(void)
{
    dispatch_pause();
    return atomic_exchange(&watch.is_paused, true);
}

void watch_resume(const bool *was_paused)
{
    watch.is_paused = *was_paused;
    dispatch_resume(&(bool){!*was_paused});
}

bool watch_is_paused(void)
{
    return watch.is_paused;
}

void watch_refuse(const char *why)
{
    char text[400];
    dispatch_pause();
    snprintf(text, sizeof text, "refused %s %s", watch.module, why);
    (void)!write(watch.verdict, text, strlen(text));
    for (;;)
        syscall(SYS_exit_group, 1);
}

static bool is_watching(void)
{
    return watch.is_on && !watch.is_paused;
}

static void note(char kind, const char *text)
{
    if (!is_watching() || !text)
        return;
    size_t length = strcspn(text, kind == SET_VARIABLE ? "=" : "");
    size_t at = atomic_fetch_add(&watch.notes_size, length + 2);
    if (at + length + 2 > NOTES_SIZE)
        watch_refuse("reads more than can be noted");
    watch.notes[at] = kind;
    *(char *)mempcpy(watch.notes + at + 1, text, length) = '\0';
}

static void need_excuse(enum act_kind kind, const char *text)
{
    if (!is_watching())
        return;
    watch.acts |= (uint64_t)1 << kind;
    if (!(watch.excused >> kind & 1))
        watch_refuse(text ? text : act_sentence(kind));
}

static void note_path(struct act act, long call)
{
    static char whole[2 * PATH_MAX];
    const char *path = act.path;
    if (*path != '/' && act.folder != AT_FDCWD) {
        char link[32];
        snprintf(link, sizeof link, "/proc/self/fd/%d", act.folder);
        ssize_t length = MAX(readlink(link, whole, PATH_MAX), 0);
        snprintf(whole + length, PATH_MAX, "/%s", path);
        path = whole;
    }
    if (starts_with(path, "/proc/") || starts_with(path, "/sys/")) /* these describe the machine */
        return;
    if (*watch.scratch && starts_with(path, watch.scratch))
        return;
    if (act.kind == ACT_LIST) {
        note(LISTED, path);
        return;
    }
    int how = (act.follows ? FILE_FOLLOWED : 0) | (call == SYS_openat ? FILE_OPENED : 0);
    uint64_t hash = hash_text(HASH_START + (uint64_t)how, path);
    if (watch.recent[hash % RECENT_PATHS] == hash)
        return;
    watch.recent[hash % RECENT_PATHS] = hash;
    size_t size = file_describe(path, how, watch.records + watch.records_size,
                                RECORDS_SIZE - watch.records_size);
    if (!size)
        watch_refuse("reads more than can be noted");
    watch.records_size += size;
}

static enum ruling judge(struct system_call *call)
{
    struct act act = act_of(call);
    if (act.kind == ACT_LOOK || act.kind == ACT_LIST)
        note_path(act, call->number);
    else if (act.kind == ACT_TERMINAL)
        note(TERMINAL, (char[]){(char)('0' + act.standard), '\0'});
    else if (act.kind == ACT_FOLDER || act.kind == ACT_PROCESSORS || act.kind == ACT_LIMITS)
        watch.acts |= (uint64_t)1 << act.kind; /* the run must have the same */
    else if (call->number == NO_SYSTEM_CALL)
        watch_refuse("makes a system call that gpufast cannot follow");
    else if (act.kind && act.kind != ACT_SLEEP) /* nobody waits for what a template does */
        need_excuse(act.kind, act_text(act, call));
    if (act.kind == ACT_WRITE && call->number == CALL_MKDIR)
        snprintf(watch.scratch, sizeof watch.scratch, "%s", act.path);
    if (act.kind == ACT_HANDLER && call->number == SYS_rt_sigaction) {
        char number[16];
        snprintf(number, sizeof number, "%d", (int)call->arguments[0]);
        note(HANDLER, number);
    }
    return RULING_ALLOW;
}

/* Each takes up to six integers, a to f. A lock's deadline reads the monotonic clock too, so
 * _gpufast/recorder.py looks for time.monotonic among the calls instead. */
/* clang-format off */
#define READS note(READ_VARIABLE, (const char *)a)
#define SETS note(SET_VARIABLE, (const char *)a)
#define DRAWS need_excuse(ACT_ENTROPY, NULL)
#define TIME need_excuse(ACT_CLOCK, NULL)
#define WATCHED(X) \
    X(getenv, READS) X(secure_getenv, READS) X(setenv, SETS) X(unsetenv, SETS) X(putenv, SETS) \
    X(time, TIME) X(gettimeofday, TIME) \
    X(clock_gettime, if ((int)a == CLOCK_REALTIME || (int)a == CLOCK_REALTIME_COARSE) TIME) \
    X(getrandom, if (b && !(c & 4 /* GRND_INSECURE */)) DRAWS) X(getentropy, DRAWS) \
    X(arc4random, DRAWS) X(arc4random_buf, DRAWS) X(arc4random_uniform, DRAWS) \
    X(srand, DRAWS) X(srandom, DRAWS) X(srand48, DRAWS) X(rand, DRAWS) X(random, DRAWS) \
    X(_ZNSt13random_device9_M_getvalEv, DRAWS)
/* clang-format on */

typedef long (*integer_function)(long, long, long, long, long, long);

#define DEFINE(name, notes)                                                  \
    static integer_function real_##name;                                     \
    static long watch_##name(long a, long b, long c, long d, long e, long f) \
    {                                                                        \
        notes;                                                               \
        return real_##name(a, b, c, d, e, f);                                \
    }
WATCHED(DEFINE) /* NOLINT(bugprone-reserved-identifier) */

static bool has_text(const struct object *object, const char *text)
{
    for (const Elf64_Phdr *at = object->segments; at < object->segments + object->segment_count;
         at++)
        if (at->p_type == PT_LOAD && (at->p_flags & (PF_R | PF_W)) == PF_R &&
            memmem((void *)(object->base + at->p_vaddr), at->p_filesz, text, strlen(text)))
            return true;
    return false;
}

/* nanobind's function only lists the objects that are left, and frozen ones are. */
static int watch_exit_function(void (*function)(void))
{
    struct object library = object_at((void *)function);
    if (library.path && has_text(&library, "nanobind: leaked"))
        return 0;
    need_excuse(ACT_EXIT, "calls Py_AtExit");
    return cpython.Py_AtExit(function);
}

/* LLVM's OpenMP makes a file named by its process ID as it starts, so that a second copy of it in
 * the process can abort. A template, or a run that is taken back, would leave that file behind. So
 * it gets one without a name. */
static int open_shared_memory(const char *name, int flags, mode_t mode)
{
    if ((flags & O_CREAT) && starts_with(name, "/__KMP_REGISTERED_LIB_"))
        return (int)syscall(SYS_memfd_create, "openmp", 1 /* MFD_CLOEXEC */);
    return watch.shm_open(name, flags, mode);
}

static void swap(const struct slot *slot, integer_function *real, integer_function watcher)
{
    if (*real && (watch.is_on || *slot->address == (void *)watcher))
        slot_write(slot, (void *)(watch.is_on ? watcher : *real));
}

static void swap_slot(const struct slot *slot)
{
#define SWAP(function, notes)                                                   \
    if (*slot->name == *#function && strcmp(slot->name, #function) == 0) {      \
        if (!real_##function)                                                   \
            real_##function = (integer_function)symbols_named(#function).first; \
        swap(slot, &real_##function, watch_##function);                         \
    }
    WATCHED(SWAP)
    if (strcmp(slot->name, "Py_AtExit") == 0)
        slot_write(slot, (void *)watch_exit_function);
    if (watch.is_on && strcmp(slot->name, "shm_open") == 0 &&
        (watch.shm_open = symbols_named("shm_open").first))
        slot_write(slot, (void *)open_shared_memory);
    if (strcmp(slot->name + strspn(slot->name, "_"), "environ") == 0)
        note(READ_ENVIRON, slot->object->path);
}

static bool swap_slots(const struct object *object, void *unused)
{
    (void)unused;
    if (!object_is_shim((void *)object->start) && !driver_is_file(object->path))
        object_each_slot(object, swap_slot);
    return false;
}

bool watch_begin(int verdict, const char *bytecode)
{
    static const int STREAMS[] = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO};
    if (!watch.has_begun) {
        watch.records = malloc(RECORDS_SIZE);
        watch.notes = malloc(NOTES_SIZE);
        /* These two are indirect functions, which only the loader can resolve. */
        real_time = (integer_function)symbol_in(RTLD_DEFAULT, "time");
        real_gettimeofday = (integer_function)symbol_in(RTLD_DEFAULT, "gettimeofday");
    }
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &watch.actions[number]);
    watch.verdict = verdict;
    watch.has_begun = true;
    watch.is_paused = true;
    watch.is_on = true;
    objects_find(swap_slots, NULL);
    watch_find_keeper_of_arguments(false);
    acts_prepare(STREAMS, COUNT_OF(STREAMS), bytecode);
    watch.is_paused = false;
    return watch.records && watch.notes && dispatch_begin(judge);
}

void watch_end(void)
{
    dispatch_end();
    destructors_end_loading();
    watch.is_on = false;
    objects_find(swap_slots, NULL);
}

void watch_excuse(const char *module, uint64_t acts)
{
    snprintf(watch.module, sizeof watch.module, "%s", module);
    watch.excused = acts;
    *watch.scratch = '\0';
}

py watch_take_notes(void)
{
    py notes = cpython.Py_BuildValue(
        "KNN", (unsigned long long)atomic_exchange(&watch.acts, 0),
        cpython.PyBytes_FromStringAndSize(watch.records, (ssize_t)watch.records_size),
        cpython.PyBytes_FromStringAndSize(watch.notes, (ssize_t)watch.notes_size));
    watch.records_size = 0;
    watch.notes_size = 0;
    memset(watch.recent, 0, sizeof watch.recent);
    return notes;
}

struct sigaction watch_take_handler(int number)
{
    struct sigaction action = {0};
    sigaction(number, &watch.actions[number % NSIG], &action);
    return action;
}

static bool keeps_arguments(const struct object *object, void *seen)
{
    char **arguments = launch_arguments();
    if (++*(size_t *)seen <= watch.object_count)
        return false;
    watch.object_count++;
    for (const Elf64_Phdr *at = object->segments; at < object->segments + object->segment_count;
         at++)
        if (at->p_type == PT_LOAD && (at->p_flags & PF_W) && watch.searches_arguments &&
            memmem((void *)(object->base + at->p_vaddr), at->p_memsz, &arguments, sizeof arguments))
            return true;
    return false;
}

const char *watch_find_keeper_of_arguments(bool searches)
{
    watch.searches_arguments = searches;
    return objects_find(keeps_arguments, &(size_t){0}).path;
}

void python_see_library(const void *address)
{
    struct object library = watch.has_begun ? object_at(address) : (struct object){0};
    if (library.path)
        swap_slots(&library, NULL);
    if (library.path && watch.is_on)
        destructors_see_library(&library);
}

/* Rust's crates, and ctypes, look these up and then call them past any slot. A recent glibc answers
 * them without a system call. */
void python_see_lookup(const char *name)
{
    if (watch.is_on && name && (strcmp(name, "getrandom") == 0 || strcmp(name, "getentropy") == 0))
        need_excuse(ACT_ENTROPY, NULL);
}

void python_see_driver_start(void)
{
    if (watch.is_on)
        watch_refuse("calls cuInit");
}
