/* What the files of this folder share: CPython's functions, which are found at run time. All but
 * the audit hook and PyGILState_Check are of its stable ABI, so that no header and no version is
 * needed. */
#pragma once

#include "common/system/processes.h"
#include "shim/python/python.h"

typedef struct python_object *py;

struct py_method {
    const char *name;
    py (*function)(py self, py arguments);
    int flags;
    const char *doc;
};

/* clang-format off */
#define CPYTHON_CALLS(X) \
    X(int, PySys_AddAuditHook, (int (*)(const char *, py, void *), void *)) \
    X(py, PySys_GetObject, (const char *)) \
    X(int, Py_AddPendingCall, (int (*)(void *), void *)) \
    X(int, Py_AtExit, (void (*)(void))) \
    X(int, Py_IsInitialized, (void)) \
    X(void *, PyInterpreterState_Get, (void)) /* new in 3.9 */ \
    X(int64_t, PyInterpreterState_GetID, (void *)) \
    X(int, PyGILState_Check, (void)) \
    X(int, PyGILState_Ensure, (void)) \
    X(void, PyGILState_Release, (int)) \
    X(void, PyOS_BeforeFork, (void)) \
    X(void, PyOS_AfterFork_Parent, (void)) \
    X(void, PyOS_AfterFork_Child, (void)) \
    X(py, Py_CompileString, (const char *, const char *, int)) \
    X(py, PyEval_EvalCode, (py, py, py)) \
    X(py, PyEval_GetBuiltins, (void)) \
    X(py, PyModule_New, (const char *)) \
    X(int, PyModule_AddFunctions, (py, struct py_method *)) \
    X(py, PyDict_GetItemString, (py, const char *)) \
    X(py, PyObject_CallFunction, (py, const char *, ...)) \
    X(py, PyObject_CallObject, (py, py)) \
    X(py, PyObject_Repr, (py)) \
    X(int, PyObject_IsTrue, (py)) \
    X(void, PyObject_GC_Track, (void *)) \
    X(void, PyObject_GC_UnTrack, (void *)) \
    X(int, PyArg_ParseTuple, (py, const char *, ...)) \
    X(py, Py_BuildValue, (const char *, ...)) \
    X(py, PyBytes_FromStringAndSize, (const char *, ssize_t)) \
    X(py, PyTuple_GetItem, (py, ssize_t)) \
    X(py, PyList_New, (ssize_t)) \
    X(ssize_t, PyList_Size, (py)) \
    X(py, PyList_GetItem, (py, ssize_t)) \
    X(int, PyList_SetItem, (py, ssize_t, py)) \
    X(py, PyErr_Occurred, (void)) \
    X(int, PyErr_ExceptionMatches, (py)) \
    X(void, PyErr_Fetch, (py *, py *, py *)) \
    X(void, PyErr_Restore, (py, py, py)) \
    X(void, PyErr_Clear, (void)) \
    X(void, Py_IncRef, (py)) \
    X(void, Py_DecRef, (py))
/* clang-format on */

extern struct cpython {
#define DECLARE(result, name, parameters) result(*name) parameters; /* NOLINT(bugprone-macro-*) */
    CPYTHON_CALLS(DECLARE)
#undef DECLARE
} cpython;

/* Notes what the launch has, before the fork loses it. False if a standard stream is closed. */
bool host_note_launch(void);

/* The module that _gpufast/host.pyi describes. */
py host_module(void);
const char *host_source(const char *name);

/* Whether this is a standby to which a launch has offered its job. */
bool host_has_offer(void);

/* Clears an exception of ours. Gives false for KeyboardInterrupt or SystemExit, which a signal's
 * handler may have raised in our code, and the program must see. */
bool host_settle_error(void);

/* Calls the function that Python has given to `listen`. Gives what host_settle_error does. */
bool host_tell(const char *event, py arguments);

enum { WATCH_PAUSE = -1, WATCH_END = -2 };

/* Writes what libraries read to this descriptor. `interpreter_took` hears of CPython's own calls
 * for entropy, a process ID, the time or a file, since only the Python side can tell whose they
 * are. */
typedef void interpreter_listener(const char *event, const void *bytes, size_t size);
void watch_imports(int notes, interpreter_listener *interpreter_took);
