/* The functions that the Python side calls. _gpufast/host.pyi says what each does. */
#include "shim/python/host.h"

#include "common/batch/batch.h"
#include "shim/core/loaded/objects.h"
#include "shim/core/state/log.h"
#include "shim/guard/acts.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The name and the text of each file, with a NUL after both. The Makefile writes it. */
__asm__(".pushsection .rodata\nsources: .incbin \"" PYTHON_SOURCES "\"\n.byte 0\n.popsection");
extern const char sources[] __attribute__((visibility("hidden")));

static const struct offer *offer;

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

const struct offer *host_offer(void)
{
    return offer;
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

/* clang-format off */
#define FUNCTIONS(X) \
    X(source) X(log) X(batch_file) X(library_of) X(act_words) X(variables) X(getenv) \
    X(executable) X(new_file) X(flush) X(wrap) X(namespace) X(class_changed) X(thaw) X(track) \
    X(changed) X(forget) X(trace) X(take_calls) X(describe_file) X(changed_file) X(watch) \
    X(unwatch) X(excuse) X(take_notes) X(keeper_of_arguments) X(refuse_import) X(fork) \
    X(take_over) X(branch) X(describe) X(serve) X(pass_imports) X(park) X(await_job) \
    X(refuse_job) X(quit) X(begin_probation) X(pass_probation) X(forbid_exit) X(setback) X(listen) X(explain) \
    X(take_handler) X(set_handler) X(subclasses_of) X(add_saved) X(deallocator_of) X(send_imports) X(stop) \
    X(record_exit)
/* clang-format on */

#define FUNCTION(name) \
    static py call_##name(__attribute__((unused)) py self, __attribute__((unused)) py given)
#define TAKE(...)                                      \
    if (!cpython.PyArg_ParseTuple(given, __VA_ARGS__)) \
    return NULL
#define GIVE cpython.Py_BuildValue
#define NONE GIVE("")

/* Facts. */

FUNCTION(source)
{
    const char *name = NULL;
    TAKE("s", &name);
    return GIVE("y", host_source(name));
}

FUNCTION(log)
{
    const char *text = NULL;
    TAKE("y", &text);
    PAUSE_WATCH();
    log_debug("%s", text);
    return NONE;
}

FUNCTION(batch_file)
{
    const char *name = NULL;
    char path[BATCH_PATH_SIZE];
    TAKE("s", &name);
    return GIVE("y", batch_path(name, path) ? path : "");
}

FUNCTION(library_of)
{
    const char *module = NULL;
    TAKE("s", &module);
    return GIVE("K", (unsigned long long)library_of(module));
}

FUNCTION(act_words)
{
    py words = cpython.PyList_New(ACT_COUNT);
    for (int kind = 0; words && kind < ACT_COUNT; kind++)
        cpython.PyList_SetItem(words, kind, GIVE("s", act_word(kind)));
    return words;
}

FUNCTION(variables)
{
    return list_of(environ);
}

FUNCTION(getenv)
{
    const char *name = NULL;
    TAKE("y", &name);
    return GIVE("y", variable_in(environ, name));
}

FUNCTION(executable)
{
    return GIVE("y", command_executable(program_invocation_name));
}

FUNCTION(new_file)
{
    return GIVE("i", (int)syscall(SYS_memfd_create, "gpufast", 1 /* MFD_CLOEXEC */));
}

FUNCTION(flush)
{
    fflush(NULL);
    return NONE;
}

/* Python's objects. */

static py call_unwatched(py callback, py arguments, py keywords)
{
    PAUSE_WATCH();
    if (cpython.PyThreadState_EnterTracing) /* which spares each call the profile function */
        cpython.PyThreadState_EnterTracing(cpython.PyThreadState_Get());
    py result = cpython.PyObject_Call(callback, arguments, keywords);
    if (cpython.PyThreadState_LeaveTracing)
        cpython.PyThreadState_LeaveTracing(cpython.PyThreadState_Get());
    return result;
}

/* `parts` are the function, and what to call before and after it. */
static py call_wrapped(py parts, py arguments, py keywords)
{
    py answer = call_unwatched(cpython.PyTuple_GetItem(parts, 1), arguments, keywords);
    if (!answer || cpython.PyObject_IsTrue(answer)) {
        py result = answer ? cpython.PyTuple_GetItem(answer, 0) : NULL;
        cpython.Py_IncRef(result);
        cpython.Py_DecRef(answer);
        return result;
    }
    cpython.Py_DecRef(answer);
    py result = cpython.PyObject_Call(cpython.PyTuple_GetItem(parts, 0), arguments, keywords);
    py after = cpython.PyTuple_GetItem(parts, 2);
    if (!cpython.PyObject_IsTrue(after))
        return result;
    py error[3];
    cpython.PyErr_Fetch(&error[0], &error[1], &error[2]);
    cpython.Py_DecRef(call_unwatched(after, arguments, keywords));
    if (cpython.PyErr_Occurred())
        watch_refuse(interpreter_error_text());
    cpython.PyErr_Restore(error[0], error[1], error[2]);
    return result;
}

FUNCTION(wrap)
{
    static struct py_method method;
    method = (struct py_method){"wrapped", (any_function)call_wrapped, METH_VARARGS | METH_KEYWORDS,
                                NULL};
    TAKE("OOO", &(py){0}, &(py){0}, &(py){0});
    return cpython.PyCFunction_NewEx(&method, given, NULL);
}

FUNCTION(namespace)
{
    py thing = NULL;
    TAKE("O", &thing);
    py names = cpython.PyObject_GenericGetDict(thing, NULL);
    cpython.PyErr_Clear();
    return names ? names : NONE;
}

FUNCTION(class_changed)
{
    py class = NULL;
    TAKE("O", &class);
    cpython.PyType_Modified(class);
    return NONE;
}

/* tp_subclasses has no accessor. In every version it is the second word after tp_mro, and for a
 * heap type it is NULL or a dict of weak references by address. */
FUNCTION(subclasses_of)
{
    enum { MOST_WORDS = 64 };
    py class = NULL;
    py mro = NULL;
    TAKE("OO", &class, &mro);
    for (py *word = (py *)class; word < (py *)class + MOST_WORDS; word++)
        if (*word == mro)
            return GIVE("O", word[2] ? word[2] : (word[2] = GIVE("{}")));
    return NONE;
}

FUNCTION(thaw)
{
    py frozen = NULL;
    TAKE("O", &frozen);
    cpython.PyObject_GC_UnTrack(frozen);
    cpython.PyObject_GC_Track(frozen);
    return NONE;
}

FUNCTION(record_exit)
{
    const char *why_thawed = NULL;
    TAKE("y", &why_thawed);
    return cpython.Py_BuildValue("i", destructors_record_exit(why_thawed));
}

FUNCTION(deallocator_of)
{
    enum { SLOT_DEALLOC = 52, HEAP_TYPE = 1 << 9 };
    py class = NULL;
    TAKE("O", &class);
    /* 3.9 tells the slots of heap types only. Any other type lies in its own library. */
    const void *address = cpython.PyType_GetFlags(class) & HEAP_TYPE
                              ? cpython.PyType_GetSlot(class, SLOT_DEALLOC)
                              : (const void *)class;
    const char *path = object_at(address).path;
    return GIVE("y", path ? path : "");
}

FUNCTION(track)
{
    py container = NULL;
    int kind = 0;
    TAKE("Oi", &container, &kind);
    if (!heap_track(container, (enum container_kind)kind))
        standby_quit(CAUSE_PYTHON_UNFIT, "its libraries have too many objects to follow");
    return NONE;
}

FUNCTION(changed)
{
    int thorough = 0;
    TAKE("p", &thorough);
    return heap_changed(thorough);
}

FUNCTION(forget)
{
    heap_forget();
    return NONE;
}

/* The guard of a template's imports. */

FUNCTION(trace)
{
    int on = 0;
    ssize_t head_size = 0;
    TAKE("pn", &on, &head_size);
    heap_trace(on, (size_t)head_size);
    return NONE;
}

FUNCTION(take_calls)
{
    return heap_take_calls();
}

FUNCTION(describe_file)
{
    static char record[PATH_MAX + 64];
    const char *path = NULL;
    int is_listed = 0;
    TAKE("yp", &path, &is_listed);
    size_t size =
        file_describe(path, FILE_FOLLOWED | (is_listed ? FILE_LISTED : 0), record, sizeof record);
    return cpython.PyBytes_FromStringAndSize(record, (ssize_t)size);
}

FUNCTION(changed_file)
{
    py bytes = NULL;
    char *records = NULL;
    ssize_t size = 0;
    TAKE("S", &bytes);
    cpython.PyBytes_AsStringAndSize(bytes, &records, &size);
    PAUSE_DISPATCH();
    return GIVE("y", files_changed(records, (size_t)size));
}

FUNCTION(watch)
{
    int verdict = 0;
    const char *bytecode = NULL;
    TAKE("iy", &verdict, &bytecode);
    if (!watch_begin(verdict, bytecode))
        watch_refuse("cannot be guarded");
    return NONE;
}

FUNCTION(unwatch)
{
    watch_end();
    return NONE;
}

FUNCTION(excuse)
{
    const char *module = NULL;
    unsigned long long acts = 0;
    TAKE("sK", &module, &acts);
    watch_excuse(module, acts);
    return NONE;
}

FUNCTION(take_notes)
{
    return watch_take_notes();
}

FUNCTION(take_handler)
{
    int number = 0;
    TAKE("i", &number);
    struct sigaction action = watch_take_handler(number);
    /* cppcheck-suppress returnDanglingLifetime ; the bytes are copied */
    return cpython.PyBytes_FromStringAndSize((const char *)&action, sizeof action);
}

FUNCTION(set_handler)
{
    int number = 0;
    py bytes = NULL;
    char *start = NULL;
    struct sigaction action;
    TAKE("iS", &number, &bytes);
    cpython.PyBytes_AsStringAndSize(bytes, &start, &(ssize_t){0});
    sigaction(number, memcpy(&action, start, sizeof action), NULL);
    return NONE;
}

FUNCTION(keeper_of_arguments)
{
    int searches = 0;
    TAKE("p", &searches);
    return GIVE("y", watch_find_keeper_of_arguments(searches));
}

FUNCTION(refuse_import)
{
    const char *why = NULL;
    TAKE("y", &why);
    watch_refuse(why);
}

/* Templates and standbys. */

FUNCTION(fork)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) != 0)
        standby_quit(CAUSE_HOST_FULL, NULL);
    cpython.PyOS_BeforeFork();
    int child = libc_fork();
    if (child < 0)
        standby_quit(CAUSE_HOST_FULL, NULL);
    if (child == 0) {
        setpgid(0, 0);
        prctl(PR_SET_PDEATHSIG, (long)SIGKILL);
    }
    (child ? cpython.PyOS_AfterFork_Parent : cpython.PyOS_AfterFork_Child)();
    close(pair[!child]);
    return GIVE("ii", child, pair[!!child]);
}

FUNCTION(take_over)
{
    int is_announced = 0;
    TAKE("p", &is_announced);
    prctl(PR_SET_PDEATHSIG, 0L);
    if (is_announced)
        template_announce();
    return NONE;
}

FUNCTION(branch)
{
    int parent = 0;
    int id = 0;
    TAKE("ii", &parent, &id);
    if (!template_branch(parent, id))
        syscall(SYS_exit_group, 1);
    return NONE;
}

FUNCTION(describe)
{
    struct template_facts facts;
    TAKE("ikkki", &facts.id, &facts.has, &facts.needs, &facts.importing, &facts.needed_modules);
    template_describe(facts);
    return NONE;
}

FUNCTION(serve)
{
    struct template_news news;
    int other = 0;
    TAKE("i", &other);
    cpython.PyOS_BeforeFork();
    bool in_standby = template_serve(&news, other);
    (in_standby ? cpython.PyOS_AfterFork_Child : cpython.PyOS_AfterFork_Parent)();
    return in_standby ? NONE : GIVE("ii", news.imports, news.addressee);
}

FUNCTION(pass_imports)
{
    int addressee = 0;
    int file = 0;
    TAKE("ii", &addressee, &file);
    template_pass_imports(addressee, file);
    return NONE;
}

FUNCTION(park)
{
    standby_start();
    return NONE;
}

FUNCTION(await_job)
{
    offer = standby_await_job();
    return GIVE("Ni", list_of(offer->environment.each), offer->is_kernel);
}

FUNCTION(refuse_job)
{
    const char *cause = NULL;
    const char *detail = NULL;
    TAKE("sy", &cause, &detail);
    offer = NULL;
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

/* Runs. */

FUNCTION(begin_probation)
{
    double seconds = 0;
    const char *bytecode = NULL;
    TAKE("dy", &seconds, &bytecode);
    /* After this nothing can import, and what is left is the native libraries' own exit. */
    cpython.Py_AtExit(probation_end_at_exit);
    standby_begin_probation((int64_t)(seconds * 1e9), bytecode);
    return NONE;
}

FUNCTION(pass_probation)
{
    probation_pass();
    return NONE;
}

FUNCTION(forbid_exit)
{
    const char *detail = NULL;
    TAKE("y", &detail);
    probation_forbid_exit(detail);
    return NONE;
}

FUNCTION(setback)
{
    int setback = 0;
    const char *detail = NULL;
    TAKE("iy", &setback, &detail);
    if (detail[0] && probation_is_on())
        probation_fail((enum setback)setback, detail);
    struct python_request *request = launch_python_request();
    request->setback = MAX(request->setback, (enum setback)setback);
    return NONE;
}

FUNCTION(listen)
{
    py listener = NULL;
    int hides = 0;
    TAKE("Op", &listener, &hides);
    imports_listen(listener, hides);
    return NONE;
}

FUNCTION(explain)
{
    const char *module = NULL;
    const char *why = NULL;
    TAKE("sy", &module, &why);
    imports_explain(module, why);
    return NONE;
}

FUNCTION(add_saved)
{
    double seconds = 0;
    TAKE("d", &seconds);
    imports_add_saved((int64_t)(seconds * 1e9));
    return NONE;
}

FUNCTION(send_imports)
{
    int file = 0;
    int to_first = 0;
    TAKE("ip", &file, &to_first);
    PAUSE_DISPATCH();
    launch_send_imports(file, to_first);
    return NONE;
}

FUNCTION(stop)
{
    const char *text = NULL;
    TAKE("y", &text);
    log_warning("%s", text);
    launch_report_python_run();
    return NONE;
}

py host_module(void)
{
#define COUNT(name) +1 /* NOLINT(bugprone-macro-parentheses) */
    /* Filled in here: a table of pointers would have to be relocated in every process. */
    static struct py_method methods[FUNCTIONS(COUNT) + 1];
    struct py_method *next = methods;
#define ADD(name) \
    *next++ = (struct py_method){#name, (any_function)call_##name, METH_VARARGS, NULL};
    FUNCTIONS(ADD)
    py module = cpython.PyModule_New("_gpufast.host");
    if (module)
        cpython.PyModule_AddFunctions(module, methods);
    return module;
}
