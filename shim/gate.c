#include "gate.h"

#include "cards.h"
#include "driver.h"
#include "early.h"
#include "objects.h"
#include "process.h"
#include "selection.h"
#include "settings.h"
#include "wait/opencl.h"

#include <errno.h>
#include <stdatomic.h>

enum {
    EXPORT_COUNT = 0
#define DRIVER_EXPORT(name) +1 /* NOLINT(bugprone-macro-parentheses): a term of a sum */
#include "driver_exports.h"
#undef DRIVER_EXPORT
};

enum {
    FIRST_OPENCL = GATE_POOL_SIZE + EXPORT_COUNT,
    ENTRY_COUNT = FIRST_OPENCL
#define OPENCL_EXPORT(name, watcher, position) +1 /* NOLINT(bugprone-macro-parentheses) */
#include "wait/opencl_calls.h"
#undef OPENCL_EXPORT
};

/* In a row, not as an array of pointers: those would cost every process 700 relocations. */
static const char EXPORT_NAMES[] =
#define DRIVER_EXPORT(name) #name "\0"
#include "driver_exports.h"
#undef DRIVER_EXPORT
#define OPENCL_EXPORT(name, watcher, position) #name "\0"
#include "wait/opencl_calls.h"
#undef OPENCL_EXPORT
    ;

struct gate_entry {
    void *_Atomic direct; /* where the stub may jump by itself, or NULL; the assembly reads it */
    void *_Atomic real;   /* set last: the fields below are valid once it is */
    const struct hook *_Atomic hook;
    _Atomic enum wait_rule wait;
};
_Static_assert(sizeof(struct gate_entry) == 1 << GATE_ENTRY_SHIFT, "the stubs index by a shift");

struct gate_entry gate_entries[ENTRY_COUNT];
_Atomic int gate_holds;
extern char gate_pool[GATE_POOL_SIZE][GATE_STUB_SIZE];

static _Atomic unsigned pool_used;
static const char *_Atomic bypass;
static THREAD_LOCAL const struct gate_entry *entered;

void gate_note_bypass(const char *reason)
{
    bypass = reason;
}

const char *gate_bypass(void)
{
    return bypass;
}

const struct hook *gate_hook(void)
{
    return entered->hook;
}

any_function gate_target(void)
{
    return (any_function)entered->real;
}

static void fill(struct gate_entry *entry, void *real, struct treatment treatment)
{
    entry->hook = treatment.hook;
    entry->wait = treatment.wait;
    entry->real = real;
}

/* Keyed by the real pointer, so each version and per-thread-stream variant has its own entry.
 * Two threads may both add one, which only costs a stub. */
static void *pool_stub(void *real, struct treatment treatment)
{
    unsigned used = pool_used;
    for (unsigned i = 0; i < used && i < GATE_POOL_SIZE; i++)
        if (gate_entries[i].real == real && gate_entries[i].hook == treatment.hook)
            return gate_pool[i];
    unsigned index = used < GATE_POOL_SIZE ? pool_used++ : used;
    if (index >= GATE_POOL_SIZE) {
        gate_note_bypass("the program looked up more driver functions than there are gates");
        cards_wait_all("an ungated function");
        return real;
    }
    fill(&gate_entries[index], real, treatment);
    return gate_pool[index];
}

void *gate_wrap(const char *name, void *real)
{
    /* What it returns is private to NVIDIA, and the runtime checks where it lives. */
    if (strcmp(name, "cuGetExportTable") == 0)
        return real;
    return pool_stub(real, hooks_treatment(name, real));
}

void *gate_wrap_hook(void *real, const struct hook *hook)
{
    return pool_stub(real, (struct treatment){.hook = hook, .wait = WAIT_NEVER});
}

static const char *export_name(unsigned index)
{
    const char *name = EXPORT_NAMES;
    for (unsigned i = GATE_POOL_SIZE; i < index; i++)
        name += strlen(name) + 1;
    return name;
}

static void bind_export(struct gate_entry *entry, const char *name, void *real)
{
    if (!real)
        return;
    if (!driver_bind(real))
        object_pin(real); /* another interposer */
    fill(entry, real,
         settings()->enabled ? hooks_treatment(name, real) : (struct treatment){.wait = WAIT_NONE});
}

/* The first call binds every export, so that later ones need not take the loader's lock. */
static void bind_all_exports(void)
{
    bool loaded = driver_open(RTLD_NOLOAD);
    const char *name = EXPORT_NAMES;
    for (unsigned i = 0; i < EXPORT_COUNT; i++, name += strlen(name) + 1) {
        void *real = symbol_in(RTLD_NEXT, name);
        bind_export(&gate_entries[GATE_POOL_SIZE + i], name,
                    real || !loaded ? real : driver_symbol(name));
    }
}

static CUresult no_driver(void)
{
    return CUDA_ERROR_NOT_INITIALIZED;
}

/* NULL once the entry is bound; else where this one call goes. */
static any_function resolve_export(unsigned index, const void *caller)
{
    static atomic_flag tried_all = ATOMIC_FLAG_INIT;
    struct gate_entry *entry = &gate_entries[index];
    if (!atomic_flag_test_and_set(&tried_all))
        bind_all_exports();
    if (entry->real)
        return NULL;
    const char *name = export_name(index);
    void *real = symbol_in(RTLD_NEXT, name);
    if (!real) {
        real = symbol_near(caller, name);
        if (real && !driver_bind(real))
            return (any_function)real; /* a private namesake, good for this caller alone */
    }
    if (!real && driver_open(RTLD_NOLOAD))
        real = driver_symbol(name);
    bind_export(entry, name, real);
    return real ? NULL : (any_function)no_driver;
}

/* Any ICD loader serves every caller. Another namesake is good for this caller alone. */
static any_function resolve_opencl(unsigned index, const void *caller)
{
    const char *name = export_name(index);
    void *real = symbol_in(RTLD_NEXT, name);
    if (!real) {
        real = symbol_near(caller, name);
        if (real && !starts_with(file_name(object_at(real).path), "libOpenCL"))
            return (any_function)real;
    }
    if (!real) /* a tail call shows a caller that knows no loader */
        real = symbol_in(object_open("libOpenCL.so.1", RTLD_LAZY | RTLD_NOLOAD), name);
    if (!real || object_is_shim(real))
        return (any_function)no_driver;
    object_pin(real);
    fill(&gate_entries[index], real, (struct treatment){opencl_hook(name), WAIT_NEVER});
    return NULL;
}

static const char *name_for_log(const void *real)
{
    Dl_info symbol = {0};
    if (settings()->log == LOG_DEBUG)
        dladdr(real, &symbol);
    return symbol.dli_sname ? symbol.dli_sname : "a driver call";
}

static void wait_for_contexts(enum wait_rule rule, const void *real)
{
    CUdevice card = 0;
    /* A runtime that is selecting a card looks at no other, and asks for the current context only
     * on its way to the Retain that the shim refuses. */
    if (rule == WAIT_NONE || rule == WAIT_NEVER || (rule == WAIT_CURRENT && selection_under_way()))
        return;
    if (selection_under_way())
        rule = WAIT_OWN_CARD;
    if (rule != WAIT_ALL && driver.cuCtxGetDevice(&card) == CUDA_SUCCESS)
        cards_wait(card_bit(card), name_for_log(real));
    else if (!selection_under_way())
        cards_wait_all(name_for_log(real));
}

static any_function pass(struct gate_entry *entry, bool exported, const uintptr_t *arguments)
{
    /* cuInit is not exported, so a program linked with -lcuda shows its start only now. */
    if (entry->wait != WAIT_NEVER && !early_admits(exported))
        return (any_function)no_driver;
    bool settled = !exported || early_was_begun() || process_notice_driver();
    if (cards_any_pending())
        wait_for_contexts(entry->wait, entry->real);

    const struct hook *hook = entry->hook;
    if (settled && !hook && !entry->direct)
        entry->direct = entry->real;
    entered = entry;
    if (hook && hook->watcher)
        hook->watcher(arguments);
    return hook && hook->body ? hook->body : (any_function)entry->real;
}

any_function gate_enter(unsigned index, const void *caller, const uintptr_t *arguments)
{
    int saved_errno = errno;
    struct gate_entry *entry = &gate_entries[index];
    any_function next = NULL;
    if (!entry->real)
        next = (index < FIRST_OPENCL ? resolve_export : resolve_opencl)(index, caller);
    if (!next)
        next = pass(entry, index >= GATE_POOL_SIZE && index < FIRST_OPENCL, arguments);
    errno = saved_errno;
    return next;
}
