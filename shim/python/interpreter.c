/* The way into CPython: an audit hook, which needs no variable and no file, and runs just before
 * the script is read. A template never returns from it, and neither do its standbys: each calls
 * Py_BytesMain again, so that CPython itself runs the launch's script, as it runs any other. */
#include "shim/python/host.h"

#include "common/batch/batch.h"
#include "common/system/records.h"
#include "shim/core/loaded/symbols.h"
#include "shim/core/state/log.h"
#include "shim/guard/dispatch.h"
#include "shim/learn/learning.h"
#include "shim/track/record.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

struct cpython cpython;

typedef int action_setter(int number, const struct sigaction *action, struct sigaction *old);

static struct {
    enum { HOOK_DONE, HOOK_FOLLOWS, HOOK_FORKS, HOOK_BEGINS_RUN } next; /* what the hook is to do */
    int pid;
    int descriptors; /* that the launch had */
    long writes;     /* that it had made */
    void (*account)(void);
    action_setter *set_action;
    py scope; /* of _gpufast/__init__.py */
} interpreter;

static struct object find_cpython(void)
{
    struct object library = object_at(symbols_named("PySys_AddAuditHook").first);
#define FIND(result, name, parameters) \
    cpython.name = (__typeof__(cpython.name))object_function(&library, #name);
#define FIND_OR_RETURN(result, name, parameters) \
    FIND(result, name, parameters)               \
    if (!cpython.name)                           \
        return (struct object){0};
    if (library.path) {
        CPYTHON_CALLS(FIND_OR_RETURN)
        CPYTHON_LATER_CALLS(FIND)
    }
    return library;
}

py interpreter_call(const char *function)
{
    enum { PY_FILE_INPUT = 257 };
    if (!interpreter.scope) {
        py code = cpython.Py_CompileString(host_source("__init__"), "<gpufast>", PY_FILE_INPUT);
        py scope = cpython.Py_BuildValue("{sssOsN}", "__name__", "_gpufast", "__builtins__",
                                         cpython.PyEval_GetBuiltins(), "host", host_module());
        if (!code || !scope || !cpython.PyEval_EvalCode(code, scope, scope))
            return NULL;
        interpreter.scope = scope;
    }
    return cpython.PyObject_CallObject(cpython.PyDict_GetItemString(interpreter.scope, function),
                                       NULL);
}

const char *interpreter_error_text(void)
{
    py kind = NULL;
    py error = NULL;
    py traceback = NULL;
    const char *text = "";
    cpython.PyErr_Fetch(&kind, &error, &traceback);
    if (!kind)
        return text;
    cpython.PyErr_NormalizeException(&kind, &error, &traceback);
    if (traceback)
        cpython.PyObject_SetAttrString(error, "__traceback__", traceback);
    py described =
        interpreter.scope
            ? cpython.PyObject_CallFunction(
                  cpython.PyDict_GetItemString(interpreter.scope, "describe_error"), "O", error)
            : cpython.PyObject_Repr(error);
    if (!described ||
        !cpython.PyArg_ParseTuple(cpython.Py_BuildValue("(N)", described), "s", &text))
        cpython.PyErr_Clear();
    return text;
}

bool interpreter_settle_error(void)
{
    if (!cpython.PyErr_Occurred())
        return true;
    if (!cpython.PyErr_ExceptionMatches(
            cpython.PyDict_GetItemString(cpython.PyEval_GetBuiltins(), "Exception")))
        return false;
    log_debug("an error in gpufast's own Python: %s", interpreter_error_text());
    return true;
}

static _Noreturn void be_template(void)
{
    if (!interpreter_call("serve") || !host_offer())
        standby_quit(CAUSE_PYTHON_UNFIT, interpreter_error_text());
    standby_accept();
    interpreter.pid = getpid();
    interpreter.next = HOOK_BEGINS_RUN;
    if (cpython._PyInterpreterState_SetNotRunningMain) /* or it would refuse to run a second */
        cpython._PyInterpreterState_SetNotRunningMain(cpython.PyInterpreterState_Get());
    int status =
        cpython.Py_BytesMain((int)host_offer()->arguments.count, host_offer()->arguments.each);
    if (interpreter.next != HOOK_DONE) /* as for a script that cannot be opened */
        probation_fail(SETBACK_INPUT, "the interpreter does not reach its script");
    exit(status);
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

static void fork_template(void)
{
    const char *why_not = count_entries("/proc/self/task") != 1 ? "its start leaves a thread"
                          : count_entries("/proc/self/fd") != interpreter.descriptors
                              ? "its start leaves a descriptor open"
                          : count_writes() != interpreter.writes ? "its start writes something"
                                                                 : NULL;
    if (why_not) {
        template_decline(CAUSE_PYTHON_UNFIT, why_not);
        return;
    }
    cpython.PyOS_BeforeFork();
    if (template_fork()) {
        cpython.PyOS_AfterFork_Child();
        be_template();
    }
    cpython.PyOS_AfterFork_Parent();
}

static int hear_event(const char *event, py arguments, void *unused)
{
    static const char *const SCRIPTS[] = {"cpython.run_file", "cpython.run_module",
                                          "cpython.run_command", "cpython.run_stdin", NULL};
    (void)arguments;
    (void)unused;
    destructors_end_loading();
    if (probation_is_on() && strcmp(event, "subprocess.Popen") == 0) {
        py answer = interpreter_call("is_question");
        probation_allow_command(answer && cpython.PyObject_IsTrue(answer));
        return interpreter_settle_error() ? 0 : -1;
    }
    if (!interpreter.next || !starts_with_one(event, SCRIPTS) || interpreter.pid != getpid())
        return 0;
    __auto_type task = interpreter.next;
    interpreter.next = HOOK_DONE;
    if (task == HOOK_FORKS)
        fork_template();
    imports_follow(interpreter.account);
    if (task == HOOK_BEGINS_RUN && !interpreter_call("begin_run")) {
        const char *text = interpreter_error_text();
        if (probation_is_on())
            probation_fail(SETBACK_INPUT, text);
    }
    return interpreter_settle_error() ? 0 : -1;
}

/* CPython frees a hook with the allocator that its options choose, so none can be added before it
 * has read them. Its first sigaction comes after that, and before any script. */
static int add_hook_once(int number, const struct sigaction *action, struct sigaction *old)
{
    static bool has_hook;
    if (!has_hook) {
        has_hook = true;
        cpython.PySys_AddAuditHook(hear_event, NULL);
    }
    return interpreter.set_action(number, action, old);
}

static void take_sigaction(const struct slot *slot)
{
    if (strcmp(slot->name, "sigaction") == 0 &&
        (interpreter.set_action = (action_setter *)symbols_named("sigaction").first))
        slot_write(slot, (void *)add_hook_once);
}

static bool has_terminal(void)
{
    struct process self;
    return !process_read(getpid(), &self) || self.terminal;
}

static bool has_all_streams(void)
{
    return fcntl(STDIN_FILENO, F_GETFD) >= 0 && fcntl(STDOUT_FILENO, F_GETFD) >= 0 &&
           fcntl(STDERR_FILENO, F_GETFD) >= 0;
}

/* Asks for a standby, if the script is likely to gain by one. Returns whether to fork a template.
 */
static bool ask(const struct standby_calls *calls, const struct command *command,
                const char *text_on_stdin)
{
    struct guess guess = guess_for(command, text_on_stdin);
    struct python_launch python = {.command = command->shared,
                                   .is_kernel = command->kind == SCRIPT_MODULE &&
                                                starts_with(command->script, "ipykernel"),
                                   .rewind_script = text_on_stdin ? command_rewind_stdin : NULL};
    /* A kernel opens its sockets before any cell imports anything, so it can have only those
     * libraries for which the user vouches. */
    if (python.is_kernel)
        guess.libraries = libraries_with_brought(libraries_named());
    struct start_wish start = learning_wish(false);
    bool uses_card = learning_has_used_driver();
    if (text_on_stdin) /* whose profile is that of other scripts too */
        start = (struct start_wish){.driver = DRIVER_IF_SAFE};
    if (guess.mentions_driver_variable || (guess.has_run && start.driver == DRIVER_IF_SAFE))
        start = (struct start_wish){.driver = DRIVER_UNWANTED};
    python.request = (struct python_request){
        .libraries = guess.libraries,
        .shadowed = guess.shadowed,
        .script = guess.version,
        .launch = getpid(),
        .import_ms = guess.import_ms,
        .forks_first_template = uses_card || (guess.libraries & libraries_for_cards()),
        .has_no_terminal = !has_terminal(),
        .start = start};
    log_debug("the script probably imports the libraries %#llx of the table, and %s",
              (unsigned long long)guess.libraries,
              start.driver == DRIVER_WANTED ? "needs a context" : "is not known to need a context");
    if (learning_plan()->why_no_template == CAUSE_OWN_PROCESS)
        record_standby(CAUSE_OWN_PROCESS, NULL);
    else if (python.request.forks_first_template || (guess.libraries & library_of("numpy")))
        return launch_ask(calls, &python);
    else
        record_standby(CAUSE_NO_PROFILE, NULL);
    return false;
}

bool python_launch(const struct standby_calls *calls, void (*account)(void))
{
    char path[BATCH_PATH_SIZE];
    if (!settings()->imports_ahead || !learning_key() || !learning_key()->is_interpreter ||
        !batch_path(BATCH_SOCKET, path) || access(path, F_OK) != 0)
        return false;
    struct object library = find_cpython();
    if (!library.path)
        return false;
    if (!dispatch_is_available()) {
        record_imports(CAUSE_NO_DISPATCH, "");
        return false;
    }
    /* Its parent knows it by its process ID, which a standby does not have. */
    if (learning_key()->is_worker) {
        record_standby(CAUSE_UNSERVABLE, "python_worker");
        return true;
    }
    struct command command = command_read();
    const char *text =
        command.kind == SCRIPT_STDIN && !command.why_unfit ? command_peek_stdin() : NULL;
    const char *why_unfit = command.why_unfit ? command.why_unfit
                            : command.kind == SCRIPT_STDIN && !text
                                ? "it reads statements from stdin"
                            : !has_all_streams() ? "a standard stream is closed"
                                                 : NULL;
    if (why_unfit) {
        record_standby(CAUSE_PYTHON_UNFIT, why_unfit);
        return true;
    }
    interpreter.next = ask(calls, &command, text) ? HOOK_FORKS : HOOK_FOLLOWS;
    interpreter.pid = getpid();
    interpreter.account = account;
    if (interpreter.next == HOOK_FORKS) {
        interpreter.descriptors = count_entries("/proc/self/fd");
        interpreter.writes = count_writes();
    }
    object_each_slot(&library, take_sigaction);
    return true;
}

bool python_is_about_to_fork(void)
{
    return interpreter.next == HOOK_FORKS;
}
