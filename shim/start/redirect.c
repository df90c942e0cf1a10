#include "shim/start/redirect.h"

#include "common/elf/static_runtime.h"
#include "common/system/host.h"
#include "shim/core/state/config.h"
#include "shim/start/deferral.h"
#include "shim/track/record.h"

#include <sys/mman.h>
#include <unistd.h>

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
