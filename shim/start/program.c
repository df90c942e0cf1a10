#include "shim/start/program.h"

#include "common/elf/static_runtime.h"

static void read_dynamic(struct program *program, const Elf64_Dyn *entry)
{
    program->dynamic = entry;
    for (; entry->d_tag != DT_NULL; entry++) {
        /* The loader adds the base in place, except where the section is read-only. */
        uintptr_t address = entry->d_un.d_ptr;
        if (entry->d_tag == DT_STRTAB)
            program->strings =
                (const char *)(address < program->base ? address + program->base : address);
        else if (entry->d_tag == DT_STRSZ)
            program->strings_size = entry->d_un.d_val;
    }
}

static int read_first_object(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    struct program *program = data;
    *program = (struct program){
        .base = info->dlpi_addr, .segments = info->dlpi_phdr, .segment_count = info->dlpi_phnum};
    for (size_t i = 0; i < program->segment_count; i++)
        if (program->segments[i].p_type == PT_DYNAMIC)
            read_dynamic(program,
                         (const Elf64_Dyn *)(program->base + program->segments[i].p_vaddr));
    return 1;
}

struct program program_in_memory(void)
{
    struct program program = {0};
    dl_iterate_phdr(read_first_object, &program);
    return program;
}

bool program_mentions(const struct program *program, const char *name)
{
    return program->strings &&
           memmem(program->strings, program->strings_size, name, strlen(name) + 1);
}

static bool needs(const struct program *program, const char *prefix)
{
    for (const Elf64_Dyn *entry = program->dynamic; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED && starts_with(program->strings + entry->d_un.d_val, prefix))
            return true;
    return false;
}

bool program_shows_cuda(const struct program *program)
{
    if (needs(program, "libcudart.so") || needs(program, DRIVER_SONAME))
        return true;
    struct elf_file file;
    if (!program_mentions(program, "dlvsym") || !elf_open(&file, "/proc/self/exe"))
        return false;
    bool found = elf_has_section(&file, ".nv_fatbin") || static_runtime_find(&file).present;
    elf_close(&file);
    return found;
}
