#include "shim/start/deferral.h"

#include "common/system/host.h"
#include "shim/core/cards.h"
#include "shim/core/driver.h"
#include "shim/core/loaded/objects.h"
#include "shim/core/state/config.h"
#include "shim/core/state/log.h"
#include "shim/start/card_room.h"
#include "shim/track/record.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FIRST_EAGER_RUNTIME = 12000, FIRST_WIDE_FLAGS = 12010 };

struct attempt {
    int card;
    CUcontext context;
    const void *refused; /* the call site of the refused Retain */
};

static THREAD_LOCAL struct attempt *attempt;

bool deferral_under_way(void)
{
    return attempt != NULL;
}

CUresult deferral_init_driver(CUresult (*init)(unsigned), unsigned flags)
{
    bool has_runtime = outcome_of(MECHANISM_REDIRECT).applied || object_named("libcudart").path;
    return settings()->defer != DEFER_OFF && has_runtime ? card_room_prepare_beside(init, flags)
                                                         : init(flags);
}

static bool skip(enum cause reason)
{
    record_outcome(MECHANISM_DEFER, false, reason);
    return false;
}

static bool refuses(int card, const void *caller)
{
    if (!attempt || card != attempt->card || !driver_started_here() || cards_is_done(card))
        return false;
    enum cause why_not = cards_why_not(card);
    if (why_not)
        return skip(why_not);
    if (object_named("libcupti").path)
        return skip(CAUSE_CUPTI);
    /* A standby's context is far along, and NVML would hold up other standbys' contexts. */
    if (outcome_of(MECHANISM_STANDBY).applied && cards_started_ahead(card))
        return skip(CAUSE_CONTEXTS_UNDER_WAY);
    if ((why_not = card_room_why_not(card)))
        return skip(why_not);
    CUdevice current = -1;
    if (driver.cuCtxGetDevice(&current) != CUDA_SUCCESS || current != card ||
        driver.cuCtxGetCurrent(&attempt->context) != CUDA_SUCCESS)
        return skip(CAUSE_UNKNOWN_RUNTIME);
    attempt->refused = caller;
    return true;
}

static CUresult retain(CUcontext *context, CUdevice card)
{
    struct hooked_call call = hooked_call;
    /* Not "device unavailable", which would send the runtime on to the next card. */
    if (refuses(card, call.caller))
        return CUDA_ERROR_OUT_OF_MEMORY;
    cards_before_retain(card);
    return ((__typeof__(retain) *)call.next)(context, card);
}

const struct hook DEFERRAL_HOOKS[] = {HOOK("cuDevicePrimaryCtxRetain", retain), {0}};

static bool may_defer(const union runtime *runtime)
{
    if (!settings()->enabled || settings()->defer == DEFER_OFF || attempt)
        return false;
    for (int i = 0; i < RUNTIME_FUNCTIONS; i++)
        if (!runtime->functions[i])
            return skip(CAUSE_RUNTIME_LACKS_FUNCTION);
    /* Clearing the refusal's error would clear this one too. */
    if (runtime->peek_at_last_error() != 0)
        return skip(CAUSE_ERROR_PENDING);
    CUcontext current = NULL;
    if (driver_started_here() && driver.cuCtxGetCurrent(&current) == CUDA_SUCCESS && current &&
        !cards_is_primary(current))
        return skip(CAUSE_UNKNOWN_CONTEXT);
    return true;
}

static int select_card(const union runtime *runtime, int card)
{
    struct attempt this = {.card = card};
    attempt = &this;
    int result = runtime->set_device(card);
    attempt = NULL;
    if (!this.refused)
        return result;

    runtime->get_last_error();
    cards_note_primary(card, this.context);
    if (!cards_start(card, this.refused))
        return runtime->set_device(card);
    driver.cuCtxSetCurrent(this.context);
    record_outcome(MECHANISM_DEFER, true, CAUSE_DEFERRED);
    log_debug("cudaSetDevice(%d) deferred", card);
    return 0;
}

int deferral_set_device(const union runtime *runtime, int card)
{
    return may_defer(runtime) ? select_card(runtime, card) : runtime->set_device(card);
}

/* Whether the real call is sure to accept these flags, and to make a context for them. */
static bool flags_are_plain(const union runtime *runtime, unsigned flags)
{
    int version = 0;
    int driver_version = 0;
    if (runtime->get_version(&version) != 0 || version < FIRST_EAGER_RUNTIME)
        return false;
    bool wide = version >= FIRST_WIDE_FLAGS && driver_open(DRIVER_SONAME, RTLD_NOLOAD) &&
                driver.cuDriverGetVersion(&driver_version) == CUDA_SUCCESS &&
                driver_version >= FIRST_WIDE_FLAGS;
    return flags <= (wide ? 0xffU : 0x1fU) && __builtin_popcount(flags & CU_CTX_SCHED_MASK) <= 1;
}

int deferral_set_flags(const union runtime *runtime, unsigned flags)
{
    int card = 0;
    if (!may_defer(runtime) || !flags_are_plain(runtime, flags) ||
        runtime->get_device(&card) != 0 || !driver_started_here())
        return runtime->set_device_flags(flags);
    /* With no card selected, the real call tries each in turn: only a card that is sure to
     * accept may be selected in its place. */
    if (!cards_is_done(card) && !cards_why_not(card)) {
        int result = select_card(runtime, card);
        /* The driver's SetFlags blocks during a Retain, and takes CU_CTX_MAP_HOST as given. */
        if (result != 0 || cards_keep_flags(card, flags & ~(unsigned)CU_CTX_MAP_HOST))
            return result;
    }
    return runtime->set_device_flags(flags);
}

enum { TRAMPOLINE_SIZE = 64 };

static union runtime runtime;

static int redirected_set_device(int card)
{
    return deferral_set_device(&runtime, card);
}

static int redirected_set_flags(unsigned flags)
{
    return deferral_set_flags(&runtime, flags);
}

static void write_jump(unsigned char *place, const void *destination)
{
    static const unsigned char JUMP_THROUGH_NEXT_WORD[] = {0xff, 0x25, 0, 0, 0, 0};
    memcpy(place, JUMP_THROUGH_NEXT_WORD, sizeof JUMP_THROUGH_NEXT_WORD);
    memcpy(place + sizeof JUMP_THROUGH_NEXT_WORD, &destination, sizeof destination);
}

static bool protect(unsigned char *entry, int protection)
{
    size_t into_page = (uintptr_t)entry % (size_t)getpagesize();
    return mprotect(entry - into_page, into_page + JUMP_SIZE, protection) == 0;
}

/* A trampoline is a function's first instructions and a jump to the rest: the real function. */
static unsigned char *make_trampolines(unsigned char *const entries[], const size_t prologues[])
{
    size_t size = (size_t)RUNTIME_HOOKED * TRAMPOLINE_SIZE;
    unsigned char *page =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED)
        return NULL;
    for (size_t i = 0; i < RUNTIME_HOOKED; i++) {
        memcpy(page + i * TRAMPOLINE_SIZE, entries[i], prologues[i]);
        write_jump(page + i * TRAMPOLINE_SIZE + prologues[i], entries[i] + prologues[i]);
    }
    if (mprotect(page, size, PROT_READ | PROT_EXEC) == 0)
        return page;
    munmap(page, size);
    return NULL;
}

static enum cause patch(const struct object *program, const struct static_runtime *found)
{
    unsigned char *entries[RUNTIME_HOOKED];
    for (size_t i = 0; i < RUNTIME_FUNCTIONS; i++)
        runtime.functions[i] = (void *)(program->base + found->addresses[i]);
    for (size_t i = 0; i < RUNTIME_HOOKED; i++) {
        entries[i] = runtime.functions[i];
        if (prologue_length(entries[i]) != found->prologues[i])
            return CAUSE_RUNTIME_CHANGED;
    }
    unsigned char *trampolines = make_trampolines(entries, found->prologues);
    bool writable = trampolines != NULL;
    for (size_t i = 0; i < RUNTIME_HOOKED; i++)
        writable = writable && protect(entries[i], PROT_READ | PROT_WRITE | PROT_EXEC);

    const void *hooks[] = {(const void *)redirected_set_device, (const void *)redirected_set_flags};
    for (size_t i = 0; i < RUNTIME_HOOKED && writable; i++) {
        runtime.functions[i] = trampolines + i * TRAMPOLINE_SIZE;
        write_jump(entries[i], hooks[i]);
    }
    for (size_t i = 0; i < RUNTIME_HOOKED; i++)
        protect(entries[i], PROT_READ | PROT_EXEC);
    return writable ? CAUSE_NONE : CAUSE_MPROTECT_REFUSED;
}

/* /proc/self/exe is the loader itself when a program is started as "ld.so program". */
static bool is_file_of(const struct elf_file *file, const struct object *program)
{
    size_t size = program->segment_count * sizeof *program->segments;
    const void *segments = elf_bytes(file, file->header.e_phoff, size);
    return segments && memcmp(segments, program->segments, size) == 0;
}

void redirect_static_runtime(const struct object *program)
{
    /* Every static runtime imports dlvsym, and few other programs do: they are spared the file. */
    struct elf_file file;
    if (!object_mentions(program, "dlvsym") || !settings()->enabled ||
        settings()->defer == DEFER_OFF || !elf_open(&file, "/proc/self/exe"))
        return;
    struct static_runtime found =
        is_file_of(&file, program) ? static_runtime_find(&file) : (struct static_runtime){0};
    elf_close(&file);
    if (!found.present)
        return;

    enum cause why_not = why_no_redirect(settings(), &found, host_debugger_attached());
    if (!why_not)
        why_not = patch(program, &found);
    record_outcome(MECHANISM_REDIRECT, !why_not, why_not ? why_not : CAUSE_REDIRECTED);
}
