#include "hooks.h"

#include "driver.h"
#include "early.h"
#include "gate.h"
#include "process.h"
#include "record.h"
#include "wait/policy.h"

/* The allow-list. On a real card these neither block nor give another answer while a Retain is
 * under way, or they concern the current card alone. Every other call waits for all cards. */
static const struct {
    char name[32];
    enum wait_rule wait;
} WAIT_RULES[] = {
    {"cuInit", WAIT_NEVER}, /* its hook deals with an early start */
    {"cuDriverGetVersion", WAIT_NEVER},
    {"cuGetProcAddress", WAIT_NEVER},
    {"cuGetErrorName", WAIT_NEVER},
    {"cuGetErrorString", WAIT_NEVER},
    {"cuModuleGetLoadingMode", WAIT_NONE},
    {"cuDeviceGet", WAIT_NONE},
    {"cuDeviceGetCount", WAIT_NONE},
    {"cuDeviceGetName", WAIT_NONE},
    {"cuDeviceGetUuid", WAIT_NONE},
    {"cuDeviceGetAttribute", WAIT_NONE},
    {"cuDeviceGetPCIBusId", WAIT_NONE},
    {"cuDeviceTotalMem", WAIT_NONE},
    {"cuCtxSetCurrent", WAIT_NONE},
    {"cuCtxGetDevice", WAIT_NONE},
    {"cuDevicePrimaryCtxRetain", WAIT_NONE}, /* its hook waits for the card that it names */
    /* Whoever learns the context goes on to use it, the runtime through its private tables. */
    {"cuCtxGetCurrent", WAIT_CURRENT},
    {"cuCtxGetFlags", WAIT_OWN_CARD},
    {"cuMemAlloc", WAIT_OWN_CARD},
    {"cuMemGetInfo", WAIT_OWN_CARD},
};

static CUresult init(unsigned flags)
{
    __typeof__(init) *real = REAL(init);
    int64_t began = now_ns();
    CUresult result = early_admits(true) ? real(flags) : CUDA_ERROR_NOT_INITIALIZED;
    if (result == CUDA_SUCCESS) {
        record_driver_start(began, now_ns() - began);
        process_notice_driver();
    }
    return result;
}

static CUresult wrap_found(CUresult result, const char *name, void **function)
{
    if (result == CUDA_SUCCESS && function && *function)
        *function = gate_wrap(name, *function);
    return result;
}

static CUresult get_proc_address(const char *name, void **function, int version, cuuint64_t flags)
{
    return wrap_found(REAL(get_proc_address)(name, function, version, flags), name, function);
}

static CUresult get_proc_address_v2(const char *name, void **function, int version,
                                    cuuint64_t flags, CUdriverProcAddressQueryResult *status)
{
    return wrap_found(REAL(get_proc_address_v2)(name, function, version, flags, status), name,
                      function);
}

static struct hook ENTRY_HOOKS[] = {
    HOOK("cuInit", init),
    HOOK("cuGetProcAddress", get_proc_address),
    HOOK("cuGetProcAddress_v2", get_proc_address_v2),
    {0},
};

static bool adapting(void)
{
    return policy_in_use(SYNC_ADAPTIVE);
}

static bool watching_streams(void)
{
    return *settings()->report || adapting();
}

/* The shim's safety rests on the lists that are always wanted. The others cost nothing unless a
 * setting asks for them. A function gets the first hook that fits. */
static const struct {
    struct hook *hooks;
    bool (*wanted)(void);
} LISTS[] = {
    {ENTRY_HOOKS, NULL},
    {CONTEXT_HOOKS, NULL},
    {HOLDINGS_HOOKS, NULL},
    {POLICY_HOOKS, policy_any},
    {ADAPTIVE_HOOKS, adapting},
    {COPY_HOOKS, adapting},
    {USAGE_HOOKS, watching_streams},
};

static struct hook *list_in_use(size_t index)
{
    static struct hook none;
    return !LISTS[index].wanted || LISTS[index].wanted() ? LISTS[index].hooks : &none;
}

void hooks_locate(void)
{
    for (size_t i = 0; i < COUNT_OF(LISTS); i++)
        for (struct hook *hook = list_in_use(i); hook->symbol; hook++)
            hook->real = driver_symbol(hook->symbol);
}

CUstream hook_stream(CUstream stream)
{
    return stream ? stream : gate_hook()->per_thread ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
}

/* Versions and stream variants follow an underscore, and driver names have no other. */
static bool same_function(const char *one, const char *other)
{
    while (*one == *other && *one && *one != '_') {
        one++;
        other++;
    }
    return (!*one || *one == '_') && (!*other || *other == '_');
}

static void note_unknown_version(const uintptr_t *arguments)
{
    (void)arguments;
    gate_note_bypass("the program made a driver call that the shim cannot follow");
}

static enum wait_rule wait_rule_for(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(WAIT_RULES); i++)
        if (same_function(name, WAIT_RULES[i].name))
            return WAIT_RULES[i].wait;
    return WAIT_ALL;
}

struct treatment hooks_treatment(const char *name, const void *real)
{
    static const struct hook UNKNOWN_VERSION = WATCH("", note_unknown_version);
    struct treatment treatment = {.wait = wait_rule_for(name)};
    for (size_t i = 0; i < COUNT_OF(LISTS); i++)
        for (const struct hook *hook = list_in_use(i); hook->symbol; hook++) {
            if (!same_function(name, hook->symbol))
                continue;
            if (hook->any_version || hook->real == real)
                return (struct treatment){hook, wait_rule_for(name)};
            if (!LISTS[i].wanted)
                treatment = (struct treatment){&UNKNOWN_VERSION, WAIT_ALL};
        }
    return treatment;
}
