#include "common/elf/elf_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

const void *elf_bytes(const struct elf_file *file, uint64_t offset, uint64_t size)
{
    return offset <= file->size && size <= file->size - offset ? file->bytes + offset : NULL;
}

/* Copies a table's row, which need not be aligned. */
static bool read_row(const struct elf_file *file, uint64_t table, uint64_t index, void *row,
                     size_t size)
{
    const void *bytes = table <= file->size ? elf_bytes(file, table + index * size, size) : NULL;
    if (bytes)
        memcpy(row, bytes, size);
    return bytes != NULL;
}

static bool read_section(const struct elf_file *file, unsigned index, Elf64_Shdr *section)
{
    return index < file->header.e_shnum &&
           read_row(file, file->header.e_shoff, index, section, sizeof *section);
}

static bool read_segment(const struct elf_file *file, unsigned index, Elf64_Phdr *segment)
{
    return index < file->header.e_phnum &&
           read_row(file, file->header.e_phoff, index, segment, sizeof *segment);
}

/* "" for a string that is not wholly inside a sound table. */
static const char *string_at(const struct elf_file *file, const Elf64_Shdr *table, uint64_t offset)
{
    const char *strings = elf_bytes(file, table->sh_offset, table->sh_size);
    return strings && offset < table->sh_size && !strings[table->sh_size - 1] ? strings + offset
                                                                              : "";
}

bool elf_view(struct elf_file *file, const void *bytes, size_t size)
{
    *file = (struct elf_file){.bytes = bytes, .size = size};
    const unsigned char *ident = file->header.e_ident;
    return read_row(file, 0, 0, &file->header, sizeof file->header) &&
           memcmp(ident, ELFMAG, SELFMAG) == 0 && ident[EI_CLASS] == ELFCLASS64 &&
           ident[EI_DATA] == ELFDATA2LSB;
}

bool elf_open(struct elf_file *file, const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    struct stat status;
    void *bytes = fstat(descriptor, &status) == 0
                      ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0)
                      : MAP_FAILED;
    close(descriptor);
    if (bytes == MAP_FAILED)
        return false;
    if (elf_view(file, bytes, (size_t)status.st_size))
        return true;
    elf_close(file);
    return false;
}

void elf_close(struct elf_file *file)
{
    munmap((void *)file->bytes, file->size);
}

bool elf_has_section(const struct elf_file *file, const char *name)
{
    Elf64_Shdr names;
    Elf64_Shdr section;
    if (!read_section(file, file->header.e_shstrndx, &names))
        return false;
    for (unsigned i = 0; read_section(file, i, &section); i++)
        if (strcmp(string_at(file, &names, section.sh_name), name) == 0)
            return true;
    return false;
}

const char *elf_interpreter(const struct elf_file *file)
{
    Elf64_Phdr segment;
    for (unsigned i = 0; read_segment(file, i, &segment); i++)
        if (segment.p_type == PT_INTERP) {
            Elf64_Shdr table = {.sh_offset = segment.p_offset, .sh_size = segment.p_filesz};
            return string_at(file, &table, 0);
        }
    return NULL;
}

const unsigned char *elf_code(const struct elf_file *file, uint64_t address, uint64_t size)
{
    Elf64_Phdr segment;
    for (unsigned i = 0; read_segment(file, i, &segment); i++) {
        uint64_t offset = address - segment.p_vaddr;
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) && address >= segment.p_vaddr &&
            offset <= segment.p_filesz && size <= segment.p_filesz - offset &&
            elf_bytes(file, segment.p_offset, segment.p_filesz))
            return file->bytes + segment.p_offset + offset;
    }
    return NULL;
}

/* Finds the section of a type, and the strings that it refers to. */
static bool find_table(const struct elf_file *file, uint32_t type, Elf64_Shdr *table,
                       Elf64_Shdr *strings)
{
    for (unsigned i = 0; read_section(file, i, table); i++)
        if (table->sh_type == type)
            return read_section(file, table->sh_link, strings);
    return false;
}

static bool find_entry(const struct elf_file *file, int64_t tag, size_t index, Elf64_Dyn *entry,
                       Elf64_Shdr *strings)
{
    Elf64_Shdr table;
    if (!find_table(file, SHT_DYNAMIC, &table, strings))
        return false;
    for (uint64_t i = 0;
         read_row(file, table.sh_offset, i, entry, sizeof *entry) && entry->d_tag != DT_NULL; i++)
        if (entry->d_tag == tag && index-- == 0)
            return true;
    return false;
}

uint64_t elf_dynamic_number(const struct elf_file *file, int64_t tag)
{
    Elf64_Shdr strings;
    Elf64_Dyn entry;
    return find_entry(file, tag, 0, &entry, &strings) ? entry.d_un.d_val : 0;
}

const char *elf_dynamic_string(const struct elf_file *file, int64_t tag, size_t index)
{
    Elf64_Shdr strings;
    Elf64_Dyn entry;
    return find_entry(file, tag, index, &entry, &strings)
               ? string_at(file, &strings, entry.d_un.d_val)
               : NULL;
}

bool elf_needs(const struct elf_file *file, const char *prefix)
{
    const char *needed = NULL;
    for (size_t i = 0;
         (needed = elf_dynamic_string(file, DT_NEEDED, i)) && !starts_with(needed, prefix); i++)
        continue;
    return needed != NULL;
}

static bool read_symbol(const struct elf_file *file, const Elf64_Shdr *table, uint64_t index,
                        Elf64_Sym *symbol)
{
    return index < table->sh_size / sizeof *symbol &&
           read_row(file, table->sh_offset, index, symbol, sizeof *symbol);
}

bool elf_each_import(const struct elf_file *file, void (*visit)(const char *name, void *data),
                     void *data)
{
    Elf64_Shdr table;
    Elf64_Shdr strings;
    Elf64_Sym symbol;
    if (!find_table(file, SHT_DYNSYM, &table, &strings))
        return false;
    for (uint64_t i = 0; read_symbol(file, &table, i, &symbol); i++)
        if (symbol.st_shndx == SHN_UNDEF)
            visit(string_at(file, &strings, symbol.st_name), data);
    return true;
}

void elf_find_functions(const struct elf_file *file, const char *const names[], size_t count,
                        Elf64_Sym found[])
{
    memset(found, 0, count * sizeof *found);
    Elf64_Shdr table;
    Elf64_Shdr strings;
    Elf64_Sym symbol;
    if (!find_table(file, SHT_SYMTAB, &table, &strings))
        return;
    for (uint64_t i = 0; read_symbol(file, &table, i, &symbol); i++) {
        if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF)
            continue;
        const char *name = string_at(file, &strings, symbol.st_name);
        for (size_t wanted = 0; wanted < count; wanted++)
            if (*name == *names[wanted] && strcmp(name, names[wanted]) == 0)
                found[wanted] = symbol;
    }
}
