/* Says what a system call would do, before it is made. Only the calls that are listed here count as
 * harmless; any other is ACT_UNKNOWN, which is an effect. */
#pragma once

#include "shim/guard/dispatch.h"

/* X(enumerator, the word for it in the table of libraries, what it does). The first group changes
 * nothing outside the process, and the second may. */
/* clang-format off */
#define INWARD_ACTS(X) \
    X(NOTHING, "", "") \
    X(LOOK, "look", "looks at a file") \
    X(LIST, "list", "lists a directory") \
    X(TERMINAL, "terminal", "asks whether a stream is a terminal") \
    X(STREAM, "stream", "looks at a standard stream") \
    X(FOLDER, "folder", "asks for the working directory") \
    X(PROCESSORS, "processors", "asks which processors it may use") \
    X(LIMITS, "limits", "asks for a resource limit") \
    X(PROCESS, "process", "asks for a process ID, or reads /proc/self") \
    X(ENTROPY, "entropy", "takes entropy") \
    X(CLOCK, "clock", "reads the clock") \
    X(HANDLER, "handler", "changes a signal's handling") \
    X(SETTING, "setting", "changes a setting of its process") \
    X(SHARED_MEMORY, "shared-memory", "maps shared memory") \
    X(CARD, "card", "uses the card") \
    X(EXIT, "exit", "exits")
#define OUTWARD_ACTS(X) \
    X(OUTPUT, "output", "prints") \
    X(INPUT, "input", "reads stdin or another inherited descriptor") \
    X(WRITE, "write", "writes or makes a file") \
    X(DEVICE, "device", "opens a device or a pipe") \
    X(LOCK, "lock", "takes a lock") \
    X(SOCKET, "socket", "uses a socket") \
    X(COMMAND, "command", "starts a process") \
    X(THREAD, "thread", "starts a thread") \
    X(SIGNAL, "signal", "sends a signal, or sets a timer") \
    X(SLEEP, "sleep", "sleeps") \
    X(UNKNOWN, "unknown", "makes a system call that gpufast does not know")
/* clang-format on */

enum act_kind {
#define ENUMERATE(id, word, sentence) ACT_##id,
    INWARD_ACTS(ENUMERATE) OUTWARD_ACTS(ENUMERATE)
#undef ENUMERATE
        ACT_COUNT
};

struct act {
    enum act_kind kind;
    const char *path; /* as the call names it, or NULL */
    int folder;       /* that a relative path starts from */
    bool follows;     /* a symbolic link at the path's end */
    int standard;     /* for ACT_OUTPUT, ACT_TERMINAL and ACT_STREAM: the stream, or else -1 */
};

static inline bool act_is_effect(enum act_kind kind)
{
    return kind >= ACT_OUTPUT;
}

const char *act_word(enum act_kind kind);
const char *act_sentence(enum act_kind kind);

/* Notes the descriptors that other processes share. Any other descriptor is the process's own,
 * since whatever would share it is an effect. `bytecode` is sys.pycache_prefix, or "". */
void acts_prepare(const int *descriptors, size_t count, const char *bytecode);

struct act act_of(const struct system_call *call);

/* An act's sentence, with its path or the call's number. The next call overwrites it. */
const char *act_text(struct act act, const struct system_call *call);
