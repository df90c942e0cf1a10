/* Stands in the place of importlib's _find_and_load, through which every import of a module that is
 * not in sys.modules goes. It is C, so that tracebacks and stack levels gain no frame, and a
 * program that imports no listed library runs none of our Python. It also times the imports. */
#include "shim/python/host.h"

#include "common/batch/batch.h"
#include "shim/learn/learning.h"
#include "shim/track/record.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_PACKAGES = 256, PACKAGES_SHOWN = 4, WORTH_SHOWING_NS = 10000000 };

static const int64_t LONGEST_IMPORT_NS = 30000000000;

struct package {
    char name[40];
    int64_t spent_ns;
    char *why; /* the run imported it although a template might have, or NULL */
};

static struct {
    int pid;
    py original;
    py listener;
    bool hides;
    bool has_tried_listener;
    void (*account)(void); /* NULL once it is an exit handler */
    _Atomic library_set libraries;
    int64_t saved_ns;
    int64_t spent_ns;
    const char *missed;
    size_t package_count;
    struct package *packages;
} imports;

/* Only the main thread's imports are timed, since only those are sure to hold the program up. */
static THREAD_LOCAL struct {
    bool is_main;
    struct package *listed; /* whose import is under way: all that it brings in is its time */
    int listed_depth;
    int64_t inner_ns;
} thread;

static struct package *package_of(const char *module)
{
    char name[sizeof imports.packages->name];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(module, "."), module);
    struct package *package = imports.packages;
    while (package < imports.packages + imports.package_count && strcmp(package->name, name) != 0)
        package++;
    if (package == imports.packages + MAX_PACKAGES)
        return NULL;
    imports.package_count += package == imports.packages + imports.package_count;
    memcpy(package->name, name, sizeof name);
    return package;
}

static void account_at_exit(void)
{
    if (imports.account)
        atexit(imports.account);
    imports.account = NULL;
}

/* Returns the module if it was imported ahead, None if it was not, or NULL with an exception. */
static py ask_listener(const char *name, library_set library)
{
    if (library && !imports.has_tried_listener && launch_python_request()) {
        imports.has_tried_listener = true;
        cpython.Py_DecRef(imports.listener ? NULL : interpreter_call("listen"));
        if (!interpreter_settle_error())
            return NULL;
    }
    if (!imports.listener || !(library || imports.hides))
        return cpython.Py_BuildValue("");
    return cpython.PyObject_CallFunction(imports.listener, "sii", name, library != 0,
                                         thread.listed_depth);
}

static py find_and_load(py self, py arguments)
{
    (void)self;
    const char *name = NULL;
    if (!cpython.PyArg_ParseTuple(arguments, "s|O", &name, &(py){0})) {
        cpython.PyErr_Clear();
        return cpython.PyObject_CallObject(imports.original, arguments);
    }
    const struct python_request *request = launch_python_request();
    library_set library = library_of(name) & ~(request ? request->shadowed : 0);
    imports.libraries |= library;
    if (library && thread.is_main)
        account_at_exit();
    int64_t outer_ns = thread.inner_ns;
    int64_t began = now_ns();
    struct package *outer = thread.listed;
    struct package *package = NULL;
    thread.inner_ns = 0;

    py none = cpython.Py_BuildValue("");
    struct package *own = library && thread.is_main && !outer ? package_of(name) : NULL;
    char *old_why = own ? own->why : NULL;
    py module = ask_listener(name, library);
    if (module == none) {
        cpython.Py_DecRef(module);
        package = outer || !thread.is_main ? outer : package_of(name);
        thread.listed = library || library_is_left(name) ? package : outer;
        thread.listed_depth += library != 0;
        /* To take the job back for the time that this takes would only repeat it. */
        probation_extend(own ? LONGEST_IMPORT_NS : 0);
        int64_t import_began = now_ns();
        module = cpython.PyObject_CallObject(imports.original, arguments);
        probation_extend(own ? now_ns() - import_began - LONGEST_IMPORT_NS : 0);
        thread.listed_depth -= library != 0;
        thread.listed = outer;
        if (!module && own) /* nothing could have imported it ahead */
            own->why = old_why;
    }
    cpython.Py_DecRef(none);

    int64_t took_ns = now_ns() - began;
    if (package)
        package->spent_ns += took_ns - thread.inner_ns;
    if (thread.is_main)
        imports.spent_ns += took_ns - thread.inner_ns;
    thread.inner_ns = outer_ns + took_ns;
    return module;
}

void imports_follow(void (*account)(void))
{
    static struct py_method method;
    method = (struct py_method){"_find_and_load", (any_function)find_and_load, METH_VARARGS, NULL};
    py importlib =
        cpython.PyDict_GetItemString(cpython.PySys_GetObject("modules"), "_frozen_importlib");
    imports.packages = calloc(MAX_PACKAGES, sizeof *imports.packages);
    imports.original = importlib ? cpython.PyObject_GetAttrString(importlib, method.name) : NULL;
    py ours = imports.original ? cpython.PyCFunction_NewEx(&method, NULL, NULL) : NULL;
    if (!imports.packages || !ours ||
        cpython.PyObject_SetAttrString(importlib, method.name, ours)) {
        if (probation_is_on())
            probation_fail(SETBACK_INPUT, "importlib has no _find_and_load");
        return;
    }
    imports.pid = getpid();
    imports.account = account;
    thread.is_main = true;
    library_of(""); /* reads the table while there is one thread */
    if (probation_is_on())
        account_at_exit();
}

/* No listener is ever freed: another thread may be about to call it. */
void imports_listen(py listener, bool hides)
{
    cpython.Py_IncRef(listener);
    imports.listener = cpython.PyObject_IsTrue(listener) ? listener : NULL;
    imports.hides = hides;
    imports.has_tried_listener = true;
}

void imports_explain(const char *name, const char *why)
{
    struct package *package =
        thread.listed || !thread.is_main || !library_of(name) ? thread.listed : package_of(name);
    if (package && !package->why)
        package->why = strdup(why);
}

void imports_add_saved(int64_t ns)
{
    imports.saved_ns += ns;
}

struct import_totals python_totals(void)
{
    if (!imports.pid || imports.pid != getpid()) /* a forked worker has saved nothing more */
        return (struct import_totals){0};
    bool counts =
        outcome_of(MECHANISM_STANDBY).applied || (imports.libraries & libraries_for_cards());
    return (struct import_totals){counts, imports.saved_ns, imports.spent_ns, imports.missed};
}

static int by_time(const void *one, const void *other)
{
    const struct package *first = one;
    const struct package *second = other;
    if (!first->why != !second->why)
        return first->why ? -1 : 1;
    return (first->spent_ns < second->spent_ns) - (first->spent_ns > second->spent_ns);
}

static const char *why_own(const struct package *package)
{
    return package->why                     ? package->why
           : library_is_left(package->name) ? "the table leaves it to the run"
           : !library_of(package->name)     ? "not in the table"
           : imports.has_tried_listener     ? "the library imports it later"
                                            : "the launch did not ask for a template";
}

/* Whole numbers: %f would follow the program's locale. */
#define SECONDS_FORMAT "%d.%02d s"
#define SECONDS(ns) (int)((ns) / 1000000000), (int)((ns) / 10000000 % 100)

static void describe(char text[IMPORTS_TEXT_SIZE])
{
    size_t size = IMPORTS_TEXT_SIZE;
    size_t length =
        (size_t)snprintf(text, size, SECONDS_FORMAT " ahead, " SECONDS_FORMAT " in the run",
                         SECONDS(imports.saved_ns), SECONDS(imports.spent_ns));
    for (size_t i = 0; i < MIN(imports.package_count, PACKAGES_SHOWN) && length < size; i++) {
        const struct package *package = &imports.packages[i];
        if (package->why || package->spent_ns >= WORTH_SHOWING_NS)
            length += (size_t)snprintf(text + length, size - length, "; %s " SECONDS_FORMAT " (%s)",
                                       package->name, SECONDS(package->spent_ns), why_own(package));
    }
}

void python_finish(void)
{
    static char text[IMPORTS_TEXT_SIZE];
    if (!imports.pid || imports.pid != getpid())
        return;
    int64_t listed_ns = 0;
    for (size_t i = 0; i < imports.package_count; i++)
        listed_ns += library_of(imports.packages[i].name) ? imports.packages[i].spent_ns : 0;
    qsort(imports.packages, imports.package_count, sizeof *imports.packages, by_time);
    const struct package *first = imports.packages;
    bool is_ahead = !first->why && (!listed_ns || imports.has_tried_listener);
    enum cause cause = is_ahead ? CAUSE_IMPORTS_AHEAD : CAUSE_IMPORTS_STOPPED;
    describe(text);
    if (outcome_of(MECHANISM_STANDBY).applied || imports.libraries)
        record_imports(cause, text);
    *text = '\0';
    if (first->why)
        snprintf(text, sizeof text, "%s: %s", first->name, first->why);
    imports.missed = first->why && listed_ns > imports.saved_ns ? text : NULL;
    guess_remember(imports.libraries, imports.saved_ns + listed_ns, cause, text);

    struct python_request *request = launch_python_request();
    if (!request)
        return;
    request->libraries |= libraries_with_brought(imports.libraries);
    request->start = learning_wish(true);
    if (request->start.driver == DRIVER_IF_SAFE)
        request->start.driver = DRIVER_UNWANTED;
    launch_report_python_run();
}
