/* What the files of this folder share. */
#pragma once

#include "shim/core/loaded/objects.h"
#include "shim/python/cpython.h"
#include "shim/python/python.h"

/* command.c: the interpreter's command line. */

enum script_kind { SCRIPT_FILE, SCRIPT_MODULE, SCRIPT_COMMAND, SCRIPT_STDIN };

struct command {
    enum script_kind kind;
    const char *script;     /* a path, a module or code */
    char *const *arguments; /* the script's */
    struct strings shared;  /* what launches must have in common to share a template */
    const char *why_unfit;  /* or NULL */
};

struct command command_read(void);

/* The path that CPython would give as sys.executable, for these arguments. Not normalised. */
const char *command_executable(const char *first_word);

/* Returns the text of a script on stdin, or NULL if it cannot be read twice. After this call, and
 * after each command_rewind_stdin, the interpreter can read it from its start. */
const char *command_peek_stdin(void);
void command_rewind_stdin(void);

/* libraries.c: the columns of the table that a launch needs before Python runs. */

/* The bit of the library that has this module, or 0. The name ends at any other character. */
library_set library_of(const char *module);
bool library_is_left(const char *module); /* its row says why it is never imported ahead */
library_set libraries_with_brought(library_set libraries);
library_set libraries_for_cards(void); /* those whose users probably use a card */
library_set libraries_named(void);     /* in GPUFAST_IMPORTS */
bool library_has_idle_destructors(const char *file);
uint64_t libraries_version(void); /* a digest of what the bits mean */

/* guess.c: which libraries a script will import. A wrong guess costs time only. */

struct guess {
    library_set libraries;
    library_set shadowed; /* by modules beside the script */
    uint64_t version;     /* of the script */
    int import_ms;
    bool has_run;
    bool mentions_driver_variable;
};

struct guess guess_for(const struct command *command, const char *text_on_stdin);

/* For the next run's guess, and for gpufast doctor. */
void guess_remember(library_set libraries, int64_t import_ns, enum cause cause, const char *why);

/* interpreter.c */

/* Calls a function of _gpufast/__init__.py with the module of host.c. */
py interpreter_call(const char *function);

/* Clears the exception, and returns its repr. */
const char *interpreter_error_text(void);

/* Clears an exception of ours. Returns false for KeyboardInterrupt or SystemExit, which a signal's
 * handler may have raised in our code, and the program must see. */
bool interpreter_settle_error(void);

/* imports.c: follows each import of a run. */

void imports_follow(void (*account)(void));

/* `listener` hears of each listed import, and with `hides` of every other too. */
void imports_listen(py listener, bool hides);
void imports_explain(const char *package, const char *why);
void imports_add_saved(int64_t ns);

/* host.c */

/* The module that _gpufast/host.pyi describes. */
py host_module(void);
const char *host_source(const char *name);

/* The launch whose job this standby has been offered, or NULL. */
const struct offer *host_offer(void);

/* heap.c: which containers have changed, and which code has run. */

enum container_kind { CONTAINER_DICT, CONTAINER_LIST, CONTAINER_SET };

/* The caller keeps the container alive until heap_forget. */
bool heap_track(py container, enum container_kind kind);

/* The numbers of those that have changed since the last call, in the order of heap_track. Unless it
 * is `thorough`, a list counts only if its length has changed. */
py heap_changed(bool thorough);
void heap_forget(void);

/* `head_size` is sizeof(PyObject), which is larger in a free-threaded build. */
void heap_trace(bool on, size_t head_size);
py heap_take_calls(void);

/* files.c: what an import has found at a path, in a form that can be checked again quickly. */

enum { FILE_FOLLOWED = 1, FILE_OPENED = 2, FILE_LISTED = 4 };

/* Writes a record at `end`, and returns its size; or 0 if `room` is too small. */
size_t file_describe(const char *path, int how, char *end, size_t room);

/* The path of the first record that no longer holds, or NULL. */
const char *files_changed(const char *records, size_t size);

/* watch.c: guards a template's imports. */

/* An act without an excuse ends the process, which first writes the reason to `verdict`. */
bool watch_begin(int verdict, const char *bytecode);
void watch_end(void);
void watch_excuse(const char *module, uint64_t acts);
_Noreturn void watch_refuse(const char *why);

/* Returns what has been noted since the last call: the acts, the records of files, and the notes.
 */
py watch_take_notes(void);

/* Returns the action that an import has set for a signal, and puts the earlier one back. */
struct sigaction watch_take_handler(int number);

/* A library that has been loaded since the last call, and keeps main's argv; or NULL. Unless it
 * `searches`, it only passes over them. */
const char *watch_find_keeper_of_arguments(bool searches);

/* While our own Python code runs, nothing is guarded, noted or traced. */
bool watch_pause(void);
void watch_resume(const bool *was_paused);
bool watch_is_paused(void);
#define PAUSE_WATCH() UNDONE_BY(watch_resume) bool watch_was_paused = watch_pause()

/* destructors.c. In a template: the first is called before a library's constructors, and the second
 * when Python runs again. */
void destructors_see_library(const struct object *library);
void destructors_end_loading(void);

/* At a run's exit. Returns whether the libraries' objects stay frozen, which `why_thawed` forbids
 * unless it is "". */
bool destructors_record_exit(const char *why_thawed);
