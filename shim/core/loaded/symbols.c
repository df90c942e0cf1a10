#include "shim/core/loaded/symbols.h"

#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#if defined(__x86_64__)
enum { CALL_SLOT = R_X86_64_JUMP_SLOT, GOT_SLOT = R_X86_64_GLOB_DAT, DATA_SLOT = R_X86_64_64 };
#else
enum {
    CALL_SLOT = R_AARCH64_JUMP_SLOT,
    GOT_SLOT = R_AARCH64_GLOB_DAT,
    DATA_SLOT = R_AARCH64_ABS64
};
#endif

static const Elf64_Dyn *dynamic_section(const struct object *object)
{
    static const Elf64_Dyn NONE = {.d_tag = DT_NULL};
    const Elf64_Phdr *segment = object_segment(object, PT_DYNAMIC, NULL);
    return segment ? (const Elf64_Dyn *)(object->base + segment->p_vaddr) : &NONE;
}

uint64_t object_number(const struct object *object, int64_t tag)
{
    const Elf64_Dyn *entry = dynamic_section(object);
    while (entry->d_tag != DT_NULL && entry->d_tag != tag)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* glibc adds the base in place, except where the section is read-only. musl never does. */
const void *object_table(const struct object *object, int64_t tag)
{
    uintptr_t address = object_number(object, tag);
    return (const void *)(!address || object_holds(object, (void *)address)
                              ? address
                              : address + object->base);
}

bool object_mentions(const struct object *object, const char *name)
{
    const char *strings = object_table(object, DT_STRTAB);
    return strings && memmem(strings, object_number(object, DT_STRSZ), name, strlen(name) + 1);
}

bool object_needs(const struct object *object, const char *prefix)
{
    const char *strings = object_table(object, DT_STRTAB);
    for (const Elf64_Dyn *entry = dynamic_section(object); strings && entry->d_tag != DT_NULL;
         entry++)
        if (entry->d_tag == DT_NEEDED && starts_with(strings + entry->d_un.d_val, prefix))
            return true;
    return false;
}

const char *object_search_path(const struct object *object)
{
    uint64_t offset = object_number(object, DT_RUNPATH);
    offset = offset ? offset : object_number(object, DT_RPATH);
    return offset ? (const char *)object_table(object, DT_STRTAB) + offset : NULL;
}

bool search_path_each(const char *list, const char *owner, char *folder,
                      bool (*visit)(char *folder))
{
    for (const char *end = NULL; list && *list; list = end + (*end != '\0')) {
        end = list + strcspn(list, ":;");
        size_t origin = starts_with(list, "$ORIGIN") ? 7 : starts_with(list, "${ORIGIN}") ? 9 : 0;
        snprintf(folder, PATH_MAX, "%.*s%.*s%s", origin ? (int)(file_name(owner) - owner) : 0,
                 owner, (int)(end - list - origin), list + origin, end > list ? "/" : "./");
        if (visit(folder))
            return true;
    }
    return false;
}

static const Elf64_Sym *if_defines(const struct object *object, uint32_t index, const char *name)
{
    enum { HIDDEN_VERSION = 0x8000 };
    const Elf64_Sym *symbol = (const Elf64_Sym *)object_table(object, DT_SYMTAB) + index;
    const Elf64_Half *versions = object_table(object, DT_VERSYM);
    const char *strings = object_table(object, DT_STRTAB);
    return symbol->st_shndx != SHN_UNDEF && !(versions && (versions[index] & HIDDEN_VERSION)) &&
                   strcmp(strings + symbol->st_name, name) == 0
               ? symbol
               : NULL;
}

/* The table: the number of buckets, the first hashed symbol, the filter's size in 64-bit words, its
 * shift, the filter, the buckets, and each symbol's hash, whose lowest bit ends a chain. */
static const Elf64_Sym *by_gnu_hash(const struct object *object, const uint32_t *table,
                                    const char *name)
{
    uint32_t hash = 5381;
    for (const char *at = name; *at; at++)
        hash = hash * 33 + (unsigned char)*at;
    const uint32_t *buckets = table + 4 + (size_t)2 * table[2];
    const Elf64_Sym *symbol = NULL;
    for (uint32_t index = table[0] ? buckets[hash % table[0]] : 0; index && !symbol;) {
        uint32_t known = buckets[table[0] + index - table[1]];
        if ((known | 1) == (hash | 1))
            symbol = if_defines(object, index, name);
        index = known & 1 ? 0 : index + 1;
    }
    return symbol;
}

static const Elf64_Sym *find_symbol(const struct object *object, const char *name)
{
    const uint32_t *table = object_table(object, DT_GNU_HASH);
    if (table)
        return by_gnu_hash(object, table, name);
    /* The older table: the numbers of buckets and of symbols, the buckets, and the chains. */
    table = object_table(object, DT_HASH);
    uint32_t hash = 0;
    for (const char *at = name; *at; at++) {
        hash = (hash << 4) + (unsigned char)*at;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    const Elf64_Sym *symbol = NULL;
    for (uint32_t index = table && table[0] ? table[2 + hash % table[0]] : 0; index && !symbol;
         index = table[2 + table[0] + index])
        symbol = if_defines(object, index, name);
    return symbol;
}

static void *function_at(const struct object *object, const Elf64_Sym *symbol)
{
    return symbol && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC
               ? (void *)(object->base + symbol->st_value)
               : NULL;
}

void *object_function(const struct object *object, const char *name)
{
    return function_at(object, find_symbol(object, name));
}

bool object_redirect(const struct object *object, const char *name, const void *function)
{
    Elf64_Sym *symbol = (Elf64_Sym *)find_symbol(object, name);
    const Elf64_Phdr *load = symbol ? object_segment(object, PT_LOAD, symbol) : NULL;
    if (!load)
        return false;
    size_t size = (size_t)getpagesize();
    uintptr_t page = (uintptr_t)&symbol->st_value / size * size;
    int usual = PROT_READ | (load->p_flags & PF_X ? PROT_EXEC : 0) |
                (load->p_flags & PF_W ? PROT_WRITE : 0);
    if (syscall(SYS_mprotect, page, size, usual | PROT_WRITE) != 0)
        return false;
    __atomic_store_n(&symbol->st_value, (uintptr_t)function - object->base, __ATOMIC_RELEASE);
    syscall(SYS_mprotect, page, size, usual);
    return true;
}

struct census {
    const char *name;
    bool past_shim;
    struct definitions found;
};

static bool count_definition(const struct object *object, void *data)
{
    struct census *census = data;
    const Elf64_Sym *symbol = find_symbol(object, census->name);
    if (symbol && !census->found.count++)
        census->found.first = function_at(object, symbol);
    census->found.first_place += !census->found.count;
    if (census->past_shim && !census->found.after_shim)
        census->found.after_shim = function_at(object, symbol);
    census->past_shim |= object_is_shim((const void *)object->start);
    return false;
}

struct definitions symbols_named(const char *name)
{
    struct census census = {.name = name};
    objects_find(count_definition, &census);
    if (!census.found.after_shim) /* the shim was loaded after the C library */
        census.found.after_shim = census.found.first;
    return census.found;
}

void *symbol_after_shim(void *_Atomic *cache, const char *name)
{
    if (!*cache)
        *cache = symbols_named(name).after_shim;
    return *cache;
}

enum cause symbols_why_dlsym_is_unseen(void)
{
    return object_is_shim(symbols_named("dlsym").first) ? CAUSE_NONE : CAUSE_OTHER_DLSYM;
}

void object_each_slot(const struct object *object, void (*visit)(const struct slot *slot))
{
    const Elf64_Sym *symbols = object_table(object, DT_SYMTAB);
    const char *strings = object_table(object, DT_STRTAB);
    for (int calls = 0; calls < 2; calls++) {
        const Elf64_Rela *rows = object_table(object, calls ? DT_JMPREL : DT_RELA);
        size_t count = object_number(object, calls ? DT_PLTRELSZ : DT_RELASZ) / sizeof *rows;
        /* The relative ones come first, have no symbol, and are most of a large library's. */
        for (size_t i = calls ? 0 : object_number(object, DT_RELACOUNT); i < count; i++) {
            uint64_t type = ELF64_R_TYPE(rows[i].r_info);
            const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(rows[i].r_info)];
            void **address = (void **)(object->base + rows[i].r_offset);
            if ((type == CALL_SLOT || type == GOT_SLOT || type == DATA_SLOT) &&
                symbol->st_shndx == SHN_UNDEF && !((uintptr_t)address % sizeof *address))
                visit(&(struct slot){object, strings + symbol->st_name, address,
                                     type == CALL_SLOT && object_holds(object, *address)});
        }
    }
}

bool slot_write(const struct slot *slot, void *value)
{
    const Elf64_Phdr *load = object_segment(slot->object, PT_LOAD, slot->address);
    if (!load || !(load->p_flags & PF_W))
        return false;
    /* The loader has made the pages of PT_GNU_RELRO read-only, except a last partial one. */
    size_t size = (size_t)getpagesize();
    char *page = (char *)((uintptr_t)slot->address / size * size);
    bool read_only = object_segment(slot->object, PT_GNU_RELRO, page + size - 1);
    if (read_only && syscall(SYS_mprotect, page, size, PROT_READ | PROT_WRITE) != 0)
        return false;
    __atomic_store_n(slot->address, value, __ATOMIC_RELEASE);
    if (read_only)
        syscall(SYS_mprotect, page, size, PROT_READ);
    return true;
}

/* The linker sends the shim's own calls of these here, and not to the shim's exports. */
int own_close(int descriptor) __asm__("__wrap_close");
int own_getppid(void) __asm__("__wrap_getppid");
int own_setpgid(int pid, int group) __asm__("__wrap_setpgid");
int own_setsid(void) __asm__("__wrap_setsid");

int own_close(int descriptor)
{
    return (int)syscall(SYS_close, descriptor);
}

int own_getppid(void)
{
    return (int)syscall(SYS_getppid);
}

int own_setpgid(int pid, int group)
{
    return (int)syscall(SYS_setpgid, pid, group);
}

int own_setsid(void)
{
    return (int)syscall(SYS_setsid);
}

static struct {
    struct object libc;
    _Atomic bool bound;
} own_calls;

static void bind_slot(const struct slot *slot)
{
    /* An allocator or a sanitizer must see these, whoever calls them. */
    static const char SHARED[][12] = {"malloc",   "calloc", "realloc", "free",
                                      "strdup",   "mmap",   "munmap",  "mprotect",
                                      "pthread_", "dl",     "__cxa",   "__register"};
    for (size_t i = 0; i < COUNT_OF(SHARED); i++)
        if (starts_with(slot->name, SHARED[i]))
            return;
    void *own = object_function(&own_calls.libc, slot->name);
    if (own && *slot->address != own)
        slot_write(slot, own);
}

static bool bind_if_shim(const struct object *object, void *unused)
{
    (void)unused;
    if (!own_calls.bound && object_is_shim((const void *)object->start)) {
        own_calls.libc = object_libc();
        object_each_slot(object, bind_slot);
        own_calls.bound = true;
    }
    return own_calls.bound;
}

void own_calls_bind(void)
{
    if (!own_calls.bound)
        objects_find(bind_if_shim, NULL);
}
