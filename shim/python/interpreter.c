/* The way into CPython: an audit hook, which needs no variable and no file, and runs just before
 * the script is read. A template never returns from it but as a standby that has taken a job. */
#include "shim/python/cpython.h"

#include "common/batch/batch.h"
#include "common/system/records.h"
#include "shim/core/loaded/symbols.h"
#include "shim/core/state/config.h"
#include "shim/learn/learning.h"
#include "shim/standby/standby.h"
#include "shim/track/record.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

struct cpython cpython;

static struct {
    _Atomic bool has_hook;
    bool is_about_to_fork;
    int pid;         /* of that launch */
    int descriptors; /* that it had */
    long writes;     /* that it had made */
} interpreter;

bool python_can_import_ahead(void)
{
    const struct profile_key *key = learning_key();
    if (!settings()->imports_ahead || !key || !*key->script || key->generated)
        return false;
    struct object library = object_at(symbols_named("PySys_AddAuditHook").first);
#define FIND(result, name, parameters)                                                \
    if (!library.path ||                                                              \
        !(cpython.name = (__typeof__(cpython.name))object_function(&library, #name))) \
        return false;
    CPYTHON_CALLS(FIND)
    return true;
}

/* One of the functions of _gpufast/__init__.py, or NULL. */
static py entry(const char *name)
{
    enum { PY_FILE_INPUT = 257 };
    py code = cpython.Py_CompileString(host_source("__init__"), "<gpufast>", PY_FILE_INPUT);
    py scope = cpython.Py_BuildValue("{sssO}", "__name__", "_gpufast", "__builtins__",
                                     cpython.PyEval_GetBuiltins());
    return code && scope && cpython.PyEval_EvalCode(code, scope, scope)
               ? cpython.PyDict_GetItemString(scope, name)
               : NULL;
}

static int start_learning(void *unused)
{
    (void)unused;
    py learn = entry("learn");
    if (learn)
        cpython.PyObject_CallFunction(learn, "N", host_module());
    return host_settle_error() ? 0 : -1;
}

static _Noreturn void quit_for_error(void)
{
    py kind = NULL;
    py error = NULL;
    const char *text = "";
    cpython.PyErr_Fetch(&kind, &error, &(py){0});
    if (error)
        cpython.PyArg_ParseTuple(cpython.Py_BuildValue("(N)", cpython.PyObject_Repr(error)), "s",
                                 &text);
    standby_quit(CAUSE_PYTHON_UNFIT, text);
}

static bool be_template(const char *event, py target)
{
    py prepare = entry("prepare");
    py serve = prepare ? cpython.PyObject_CallFunction(prepare, "NsO", host_module(), event, target)
                       : NULL;
    py calls = serve ? cpython.PyObject_CallObject(serve, NULL) : NULL;
    if (!calls || !host_has_offer())
        quit_for_error();
    standby_accept();
    for (ssize_t i = 0; i < cpython.PyList_Size(calls); i++) {
        py call = cpython.PyList_GetItem(calls, i);
        cpython.Py_DecRef(cpython.PyObject_CallObject(cpython.PyTuple_GetItem(call, 0),
                                                      cpython.PyTuple_GetItem(call, 1)));
        if (!host_settle_error())
            return false;
    }
    return true;
}

static void count_entry(int folder, const char *name, void *count)
{
    (void)folder;
    (void)name;
    ++*(int *)count;
}

static int count_entries(const char *folder)
{
    int count = 0;
    folder_each(folder, count_entry, &count);
    return count;
}

/* 0 where the kernel does not count them. */
static long count_writes(void)
{
    char text[256];
    const char *line = strstr(file_start("/proc/self/io", text, sizeof text), "syscw:");
    return line ? strtol(line + strlen("syscw:"), NULL, 10) : 0;
}

static bool before_script(const char *event, py arguments)
{
    interpreter.is_about_to_fork = false;
    const char *why_not = count_entries("/proc/self/task") != 1 ? "its start leaves a thread"
                          : count_entries("/proc/self/fd") != interpreter.descriptors
                              ? "its start leaves a descriptor open"
                          : count_writes() != interpreter.writes ? "its start writes something"
                          : !host_note_launch()                  ? "a standard stream is closed"
                                                                 : NULL;
    if (why_not) {
        template_decline(CAUSE_PYTHON_UNFIT, why_not);
        return true;
    }
    cpython.PyOS_BeforeFork();
    if (template_fork()) {
        cpython.PyOS_AfterFork_Child();
        return be_template(event, cpython.PyTuple_GetItem(arguments, 0));
    }
    cpython.PyOS_AfterFork_Parent();
    return start_learning(NULL) == 0;
}

static int hear_event(const char *event, py arguments, void *unused)
{
    static const char *const SCRIPTS[] = {"cpython.run_file", "cpython.run_module",
                                          "cpython.run_command", NULL};
    static const char *const TOLD[] = {"os.putenv",   "os.unsetenv",      "os.chdir", "os.system",
                                       "tempfile.mk", "subprocess.Popen", NULL};
    (void)unused;
    if (interpreter.is_about_to_fork && starts_with_one(event, SCRIPTS) &&
        interpreter.pid == getpid())
        return before_script(event, arguments) ? 0 : -1;
    bool is_told = *event == 'e' ? strcmp(event, "exec") == 0
                                 : (*event == 't' || (*event == 'o' && event[1] == 's') ||
                                    (*event == 's' && event[1] == 'u')) &&
                                       starts_with_one(event, TOLD);
    return !is_told || host_tell(event, arguments) ? 0 : -1;
}

void python_fork_template_later(void)
{
    interpreter.has_hook = interpreter.is_about_to_fork = true;
    interpreter.pid = getpid();
    interpreter.descriptors = count_entries("/proc/self/fd");
    interpreter.writes = count_writes();
    cpython.PySys_AddAuditHook(hear_event, NULL);
}

bool python_is_about_to_fork(void)
{
    return interpreter.is_about_to_fork;
}

static int hook_and_learn(void *unused)
{
    cpython.PySys_AddAuditHook(hear_event, NULL);
    return host_settle_error() ? start_learning(unused) : -1;
}

void python_learn_imports(void)
{
    char path[BATCH_PATH_SIZE];
    if (settings()->level == LEVEL_MAX && !interpreter.has_hook &&
        outcome_of(MECHANISM_STANDBY).cause != CAUSE_UNSERVABLE && batch_path(BATCH_SOCKET, path) &&
        access(path, F_OK) == 0 && python_can_import_ahead() && cpython.Py_IsInitialized() &&
        !atomic_exchange(&interpreter.has_hook, true))
        cpython.Py_AddPendingCall(hook_and_learn, NULL);
}
