/* The functions that the Python side calls. _gpufast/host.pyi says what each does. */
#include "shim/python/cpython.h"

#include "common/batch/batch.h"
#include "common/profile/profile.h"
#include "shim/core/state/config.h"
#include "shim/core/state/log.h"
#include "shim/learn/learning.h"
#include "shim/standby/standby.h"
#include "shim/track/record.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The name and the text of each file, with a NUL after both. The Makefile writes it. */
__asm__(".pushsection .rodata\nsources: .incbin \"" PYTHON_SOURCES "\"\n.byte 0\n.popsection");
extern const char sources[] __attribute__((visibility("hidden")));

enum stream_kind { STREAM_FILE, STREAM_PIPE, STREAM_TERMINAL };

static struct {
    struct strings arguments;
    struct {
        enum stream_kind kind;
        struct winsize size;
    } streams[3];
    py listener;
    py news;
    bool has_offer;
    int64_t saved_ns;
} host;

bool host_note_launch(void)
{
    host.arguments = process_strings(getpid(), "cmdline");
    for (int standard = 0; standard <= STDERR_FILENO; standard++) {
        if (fcntl(standard, F_GETFD) != 0)
            return false;
        host.streams[standard].kind = ioctl(standard, TIOCGWINSZ, &host.streams[standard].size) == 0
                                          ? STREAM_TERMINAL
                                      : lseek(standard, 0, SEEK_CUR) < 0 ? STREAM_PIPE
                                                                         : STREAM_FILE;
    }
    return true;
}

const char *host_source(const char *name)
{
    const char *at = sources;
    for (bool found = false; *at && !found;) {
        found = strcmp(at, name) == 0;
        at += strlen(at) + 1;
        at += found ? 0 : strlen(at) + 1;
    }
    return at;
}

bool host_has_offer(void)
{
    return host.has_offer;
}

int64_t python_saved_ns(void)
{
    return host.saved_ns;
}

bool host_settle_error(void)
{
    if (cpython.PyErr_Occurred() && !cpython.PyErr_ExceptionMatches(cpython.PyDict_GetItemString(
                                        cpython.PyEval_GetBuiltins(), "Exception")))
        return false;
    cpython.PyErr_Clear();
    return true;
}

/* A debugger would step into the listener. */
static bool is_traced(void)
{
    py gettrace = cpython.PySys_GetObject("gettrace");
    py tracer = gettrace ? cpython.PyObject_CallObject(gettrace, NULL) : NULL;
    bool traced = !tracer || cpython.PyObject_IsTrue(tracer);
    cpython.Py_DecRef(tracer);
    return traced;
}

bool host_tell(const char *event, py arguments)
{
    static THREAD_LOCAL bool inside;
    if (!host.listener || inside ||
        cpython.PyInterpreterState_GetID(cpython.PyInterpreterState_Get()))
        return true;
    inside = true;
    if (!is_traced())
        cpython.Py_DecRef(cpython.PyObject_CallFunction(host.listener, "sO", event, arguments));
    inside = false;
    return host_settle_error();
}

static void tell_of_call(const char *event, const void *bytes, size_t size)
{
    int state = cpython.PyGILState_Ensure();
    py arguments =
        cpython.Py_BuildValue("(N)", cpython.PyBytes_FromStringAndSize(bytes, (ssize_t)size));
    host_tell(event, arguments);
    cpython.Py_DecRef(arguments);
    cpython.PyGILState_Release(state);
}

static py list_of(char *const *strings)
{
    ssize_t count = 0;
    while (strings && strings[count])
        count++;
    py list = cpython.PyList_New(count);
    for (ssize_t i = 0; list && i < count; i++)
        cpython.PyList_SetItem(list, i, cpython.Py_BuildValue("y", strings[i]));
    return list;
}

#define FUNCTION(name) \
    static py call_##name(__attribute__((unused)) py self, __attribute__((unused)) py given)
#define TAKE(...)                                      \
    if (!cpython.PyArg_ParseTuple(given, __VA_ARGS__)) \
    return NULL
#define NONE cpython.Py_BuildValue("")

FUNCTION(source)
{
    const char *name = NULL;
    TAKE("s", &name);
    return cpython.Py_BuildValue("y", host_source(name));
}

FUNCTION(files)
{
    static char imports[PATH_MAX];
    static char cause[PATH_MAX];
    char name[32];
    char temporaries[BATCH_PATH_SIZE];
    profile_path(settings(), learning_key()->hash, IMPORTS_SUFFIX, imports);
    profile_path(settings(), learning_key()->hash, CAUSE_SUFFIX, cause);
    snprintf(name, sizeof name, BATCH_TEMPORARIES "%d", getpid());
    return cpython.Py_BuildValue("yyy", imports, cause,
                                 batch_path(name, temporaries) ? temporaries : "");
}

FUNCTION(named_imports)
{
    return cpython.Py_BuildValue("y", settings()->imports);
}

FUNCTION(first_launch)
{
#define STREAM(i) host.streams[i].kind, host.streams[i].size.ws_row, host.streams[i].size.ws_col
    return cpython.Py_BuildValue("N[(iii)(iii)(iii)]", list_of(host.arguments.each), STREAM(0),
                                 STREAM(1), STREAM(2));
}

FUNCTION(variables)
{
    return list_of(environ);
}

/* No listener is ever freed: another thread may be about to call it. */
FUNCTION(listen)
{
    py listener = NULL;
    TAKE("O", &listener);
    cpython.Py_IncRef(listener);
    host.listener = cpython.PyObject_IsTrue(listener) ? listener : NULL;
    return NONE;
}

FUNCTION(watch)
{
    int notes = 0;
    TAKE("i", &notes);
    watch_imports(notes, tell_of_call);
    return NONE;
}

FUNCTION(flush)
{
    fflush(NULL);
    return NONE;
}

FUNCTION(new_file)
{
    int file = (int)syscall(SYS_memfd_create, "gpufast", 1 /* MFD_CLOEXEC */);
    fcntl(file, F_SETFL, O_APPEND);
    return cpython.Py_BuildValue("i", file);
}

FUNCTION(thaw)
{
    py frozen = NULL;
    TAKE("O", &frozen);
    cpython.PyObject_GC_UnTrack(frozen);
    cpython.PyObject_GC_Track(frozen);
    return NONE;
}

FUNCTION(fork)
{
    cpython.PyOS_BeforeFork();
    int child = libc_fork();
    if (child < 0)
        standby_quit(CAUSE_HOST_FULL, NULL);
    if (child == 0) {
        setpgid(0, 0);
        prctl(PR_SET_PDEATHSIG, (long)SIGKILL);
    }
    (child ? cpython.PyOS_AfterFork_Parent : cpython.PyOS_AfterFork_Child)();
    return cpython.Py_BuildValue("i", child);
}

FUNCTION(take_over)
{
    prctl(PR_SET_PDEATHSIG, 0L);
    template_announce();
    return NONE;
}

static bool has_news(void)
{
    py answer = cpython.PyObject_CallObject(host.news, NULL);
    return !answer || cpython.PyObject_IsTrue(answer);
}

FUNCTION(serve)
{
    TAKE("O", &host.news);
    cpython.PyOS_BeforeFork();
    bool in_standby = template_serve(has_news);
    (in_standby ? cpython.PyOS_AfterFork_Child : cpython.PyOS_AfterFork_Parent)();
    return cpython.Py_BuildValue("i", in_standby);
}

FUNCTION(park)
{
    int with_driver = 0;
    TAKE("p", &with_driver);
    standby_start(with_driver);
    return NONE;
}

FUNCTION(await_job)
{
    const struct offer *offer = standby_await_job();
    host.has_offer = true;
    return cpython.Py_BuildValue("NN", list_of(offer->arguments.each),
                                 list_of(offer->environment.each));
}

FUNCTION(refuse)
{
    const char *cause = NULL;
    const char *detail = NULL;
    TAKE("sy", &cause, &detail);
    host.has_offer = false;
    standby_refuse(cause_named(cause), detail);
    return NONE;
}

FUNCTION(quit)
{
    const char *cause = NULL;
    const char *detail = NULL;
    TAKE("sy", &cause, &detail);
    standby_quit(cause_named(cause), detail);
}

FUNCTION(record)
{
    const char *detail = NULL;
    const char *cause = NULL;
    double seconds = 0;
    TAKE("syd", &cause, &detail, &seconds);
    record_imports(cause_named(cause), detail);
    host.saved_ns = (int64_t)(seconds * 1e9);
    return NONE;
}

FUNCTION(warn)
{
    const char *text = NULL;
    TAKE("y", &text);
    log_warning("%s", text);
    return NONE;
}

/* clang-format off */
#define FUNCTIONS(X) \
    X(source) X(files) X(named_imports) X(first_launch) X(variables) X(listen) X(watch) X(flush) \
    X(new_file) X(thaw) X(fork) X(take_over) X(serve) X(park) X(await_job) X(refuse) X(quit) \
    X(record) X(warn)
/* clang-format on */

py host_module(void)
{
    enum { METH_VARARGS = 1 };
    /* Filled in here: a table of pointers would have to be relocated in every process. */
    static struct py_method methods[32];
    struct py_method *next = methods;
#define ADD(name) *next++ = (struct py_method){#name, call_##name, METH_VARARGS, NULL};
    FUNCTIONS(ADD)
    py module = cpython.PyModule_New("_gpufast.host");
    if (module)
        cpython.PyModule_AddFunctions(module, methods);
    return module;
}
