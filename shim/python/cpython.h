/* CPython's functions, which are found at run time, so that no header and no version is needed. */
#pragma once

#include "common/base.h"

typedef struct python_object *py;

enum { METH_VARARGS = 1, METH_KEYWORDS = 2 };

struct py_method {
    const char *name;
    any_function function;
    int flags;
    const char *doc;
};

/* clang-format off */
#define CPYTHON_CALLS(X) \
    X(int, PySys_AddAuditHook, (int (*)(const char *, py, void *), void *)) \
    X(py, PySys_GetObject, (const char *)) \
    X(int, Py_AtExit, (void (*)(void))) \
    X(int, Py_BytesMain, (int, char **)) \
    X(void *, PyInterpreterState_Get, (void)) \
    X(void *, PyThreadState_Get, (void)) \
    X(py, PyFrame_GetCode, (void *)) /* new in 3.9 */ \
    X(void, PyEval_SetProfile, (int (*)(py, void *, int, py), py)) \
    X(void, PyOS_BeforeFork, (void)) \
    X(void, PyOS_AfterFork_Parent, (void)) \
    X(void, PyOS_AfterFork_Child, (void)) \
    X(py, Py_CompileString, (const char *, const char *, int)) \
    X(py, PyEval_EvalCode, (py, py, py)) \
    X(py, PyEval_GetBuiltins, (void)) \
    X(py, PyModule_New, (const char *)) \
    X(int, PyModule_AddFunctions, (py, struct py_method *)) \
    X(py, PyCFunction_NewEx, (struct py_method *, py, py)) \
    X(void *, PyCFunction_GetFunction, (py)) \
    X(py, PyDict_GetItemString, (py, const char *)) \
    X(py, PyObject_GetAttrString, (py, const char *)) \
    X(int, PyObject_SetAttrString, (py, const char *, py)) \
    X(py, PyObject_GenericGetDict, (py, void *)) \
    X(py, PyObject_Call, (py, py, py)) \
    X(py, PyObject_CallFunction, (py, const char *, ...)) \
    X(py, PyObject_CallObject, (py, py)) \
    X(py, PyObject_Repr, (py)) \
    X(int, PyObject_IsTrue, (py)) \
    X(void, PyObject_GC_Track, (void *)) \
    X(void, PyObject_GC_UnTrack, (void *)) \
    X(unsigned long, PyType_GetFlags, (py)) \
    X(void *, PyType_GetSlot, (py, int)) \
    X(void, PyType_Modified, (py)) \
    X(int, PyArg_ParseTuple, (py, const char *, ...)) \
    X(py, Py_BuildValue, (const char *, ...)) \
    X(py, PyBytes_FromStringAndSize, (const char *, ssize_t)) \
    X(int, PyBytes_AsStringAndSize, (py, char **, ssize_t *)) \
    X(py, PyTuple_GetItem, (py, ssize_t)) \
    X(py, PyList_New, (ssize_t)) \
    X(ssize_t, PyList_Size, (py)) \
    X(py, PyList_GetItem, (py, ssize_t)) \
    X(int, PyList_SetItem, (py, ssize_t, py)) \
    X(int, PyList_Append, (py, py)) \
    X(ssize_t, PySet_Size, (py)) \
    X(py, PyErr_Occurred, (void)) \
    X(int, PyErr_ExceptionMatches, (py)) \
    X(void, PyErr_Fetch, (py *, py *, py *)) \
    X(void, PyErr_NormalizeException, (py *, py *, py *)) \
    X(void, PyErr_Restore, (py, py, py)) \
    X(void, PyErr_Clear, (void)) \
    X(void, Py_IncRef, (py)) \
    X(void, Py_DecRef, (py))
#define CPYTHON_LATER_CALLS(X) /* the first two from 3.11 on, and the others from 3.12 */ \
    X(void, PyThreadState_EnterTracing, (void *)) \
    X(void, PyThreadState_LeaveTracing, (void *)) \
    X(void, _PyInterpreterState_SetNotRunningMain, (void *)) \
    X(int, PyDict_AddWatcher, (int (*)(int, py, py, py))) \
    X(int, PyDict_Watch, (int, py))
/* clang-format on */

extern struct cpython {
#define DECLARE(result, name, parameters) result(*name) parameters; /* NOLINT(bugprone-macro-*) */
    CPYTHON_CALLS(DECLARE)
    CPYTHON_LATER_CALLS(DECLARE) /* NULL in an older one */
#undef DECLARE
} cpython;
