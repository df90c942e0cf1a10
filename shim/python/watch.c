/* Sees what imports read, through each library's slots for the C library's functions. A note is a
 * kind, a text and a library, each with a NUL after it; _gpufast/observer.py reads them. */
#include "shim/python/cpython.h"

#include "shim/core/driver.h"
#include "shim/core/loaded/symbols.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#define VARIABLE "v"
#define LOOKED "l"
#define LISTED "f"
#define WROTE "w"
#define ENTROPY "e"
#define ENVIRON "x"
#define AT_EXIT "a"
#define DRIVER "d"

static struct {
    bool has_begun;
    bool has_ended;
    _Atomic bool is_on;
    int notes;
    interpreter_listener *interpreter_took;
} watch;

static void note(const char *kind, const char *text, const void *caller)
{
    if (!watch.is_on || !text)
        return;
    KEEP_ERRNO();
    const char *library = caller ? object_at(caller).path : NULL;
    struct iovec parts[] = {{(void *)kind, 2},
                            {(void *)text, strlen(text) + 1},
                            {library ? (void *)library : "", library ? strlen(library) + 1 : 1}};
    (void)!writev(watch.notes, parts, COUNT_OF(parts));
}

static bool is_interpreter(const void *caller)
{
    struct object interpreter = object_at((void *)cpython.Py_IsInitialized);
    return object_holds(&interpreter, caller);
}

/* os.stat and open let go of the GIL for the call. Only the Python side can tell why they look. */
static void tell_of_look(const char *path, const void *caller)
{
    KEEP_ERRNO();
    if (watch.is_on && !strstr(path, "-packages/") && !starts_with(path, "/proc/") &&
        is_interpreter(caller) && !cpython.PyGILState_Check())
        watch.interpreter_took("look", path, strlen(path));
}

static void note_file(long folder, long path, bool writes, const void *caller)
{
    const char *text = (const char *)path;
    if (!text || (*text != '/' && (int)folder != AT_FDCWD))
        return;
    note(writes ? WROTE : LOOKED, text, starts_with(text, "/dev/") ? caller : NULL);
    if (!writes)
        tell_of_look(text, caller);
}

/* Without the GIL it is the interpreter's own business, such as a lock's deadline. */
static void note_question(const char *event, const void *caller)
{
    if (watch.is_on && event && cpython.PyGILState_Check() && is_interpreter(caller))
        watch.interpreter_took(event, "", 0);
}

static void note_entropy(long bytes, long size, long flags, const void *caller)
{
    enum { INSECURE = 4 }; /* Rust asks so for the seed of its hash tables */
    if (!watch.is_on || size <= 0 || (flags & INSECURE))
        return;
    if (is_interpreter(caller))
        watch.interpreter_took("entropy", (const void *)bytes, (size_t)size);
    else
        note(ENTROPY, "getrandom", caller);
}

/* Each takes up to six integers, a to f, and gives `result`. */
/* clang-format off */
#define GETENV note(VARIABLE, (const char *)a, NULL)
#define STAT(folder, path) note_file(folder, path, false, caller)
#define OPEN(folder, path, flags) note_file(folder, path, (flags) & O_ACCMODE, caller)
#define FOPEN note_file(AT_FDCWD, a, *(const char *)b != 'r', caller)
#define TAKES note(ENTROPY, "", caller)
#define WATCHED(X) \
    X(getenv, GETENV) X(secure_getenv, GETENV) \
    X(stat, STAT(AT_FDCWD, a)) X(stat64, STAT(AT_FDCWD, a)) X(access, STAT(AT_FDCWD, a)) \
    X(lstat, STAT(AT_FDCWD, a)) X(lstat64, STAT(AT_FDCWD, a)) X(statx, STAT(a, b)) \
    X(__xstat, STAT(AT_FDCWD, b)) X(__xstat64, STAT(AT_FDCWD, b)) \
    X(__lxstat, STAT(AT_FDCWD, b)) X(__lxstat64, STAT(AT_FDCWD, b)) \
    X(open, OPEN(AT_FDCWD, a, b)) X(open64, OPEN(AT_FDCWD, a, b)) \
    X(__open_2, OPEN(AT_FDCWD, a, b)) X(__open64_2, OPEN(AT_FDCWD, a, b)) \
    X(openat, OPEN(a, b, c)) X(openat64, OPEN(a, b, c)) X(fopen, FOPEN) X(fopen64, FOPEN) \
    X(opendir, note(LISTED, (const char *)a, NULL)) \
    X(getrandom, note_entropy(a, result, c, caller)) X(getentropy, note_entropy(a, b, 0, caller)) \
    X(syscall, note_entropy(b, a == SYS_getrandom ? result : 0, d, caller)) \
    X(getpid, note_question("getpid", caller)) X(getppid, note_question("getppid", caller)) \
    X(clock_gettime, note_question((int)a == CLOCK_REALTIME ? "time" : NULL, caller)) \
    X(readlink, STAT(AT_FDCWD, a)) \
    X(arc4random, TAKES) X(arc4random_buf, TAKES) X(arc4random_uniform, TAKES) \
    X(srand, TAKES) X(srandom, TAKES) X(srand48, TAKES) X(_ZNSt13random_device9_M_getvalEv, TAKES)
/* clang-format on */

typedef long (*integer_function)(long, long, long, long, long, long);

#define DEFINE(name, notes)                                                       \
    static integer_function real_##name;                                          \
    static long watch_##name(long a, long b, long c, long d, long e, long f)      \
    {                                                                             \
        __attribute__((unused)) const void *caller = __builtin_return_address(0); \
        long result = real_##name(a, b, c, d, e, f);                              \
        notes;                                                                    \
        return result;                                                            \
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
    note(AT_EXIT, "", (void *)function);
    return cpython.Py_AtExit(function);
}

static void swap(const struct slot *slot, integer_function *real, integer_function watcher)
{
    if (!*real)
        *real = (integer_function)symbols_named(slot->name).first;
    if (*real && (!watch.has_ended || *slot->address == (void *)watcher))
        slot_write(slot, (void *)(watch.has_ended ? *real : watcher));
}

static void swap_slot(const struct slot *slot)
{
#define SWAP(function, notes)                                            \
    if (*slot->name == *#function && strcmp(slot->name, #function) == 0) \
        swap(slot, &real_##function, watch_##function);
    WATCHED(SWAP)
    if (strcmp(slot->name, "Py_AtExit") == 0)
        slot_write(slot, (void *)watch_exit_function);
    if (strcmp(slot->name + strspn(slot->name, "_"), "environ") == 0)
        note(ENVIRON, "", (void *)slot->object->start);
}

static bool swap_slots(const struct object *object, void *unused)
{
    (void)unused;
    if (!object_is_shim((void *)object->start) && !driver_is_file(object->path))
        object_each_slot(object, swap_slot);
    return false;
}

/* From glibc 2.33 on, these are kept only for old libraries, under their old version. */
static void find_old_functions(void)
{
#if defined(__x86_64__)
    const char *version = "GLIBC_2.2.5";
#else
    const char *version = "GLIBC_2.17";
#endif
#define FIND_OLD(name) real_##name = (integer_function)dlvsym(RTLD_DEFAULT, #name, version);
    FIND_OLD(__xstat) FIND_OLD(__xstat64) FIND_OLD(__lxstat) FIND_OLD(__lxstat64) dlerror();
}

void watch_imports(int notes, interpreter_listener *interpreter_took)
{
    bool swaps = watch.has_begun ? notes == WATCH_END : notes >= 0;
    watch.notes = notes;
    watch.interpreter_took = interpreter_took;
    watch.is_on = notes >= 0;
    watch.has_ended = notes == WATCH_END;
    if (swaps && !watch.has_begun)
        find_old_functions();
    watch.has_begun |= swaps;
    if (swaps)
        objects_find(swap_slots, NULL);
}

void python_see_library(const void *address)
{
    struct object library = watch.has_begun ? object_at(address) : (struct object){0};
    if (library.path)
        swap_slots(&library, NULL);
}

/* Rust's crates, and ctypes, look these up just before they call them. */
void python_see_lookup(const char *name, const void *caller)
{
    if (watch.is_on && name && (strcmp(name, "getrandom") == 0 || strcmp(name, "getentropy") == 0))
        note(ENTROPY, "", caller);
}

void python_see_driver_start(void)
{
    note(DRIVER, "", NULL);
    if (watch.is_on)
        syscall(SYS_exit_group, 1);
}
