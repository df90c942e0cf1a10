/* A reader for 64-bit little-endian ELF files. It trusts nothing in them. */
#pragma once

#include "common/base.h"

#include <elf.h>

struct elf_file {
    const unsigned char *bytes;
    size_t size;
    Elf64_Ehdr header;
};

/* Both give false for anything but such a file. Close only what elf_open gave. */
bool elf_view(struct elf_file *file, const void *bytes, size_t size);
bool elf_open(struct elf_file *file, const char *path);
void elf_close(struct elf_file *file);

/* `size` bytes at `offset`, or NULL if the file ends before. */
const void *elf_bytes(const struct elf_file *file, uint64_t offset, uint64_t size);

bool elf_has_section(const struct elf_file *file, const char *name);

/* The path of the program's loader, or NULL. */
const char *elf_interpreter(const struct elf_file *file);

/* From the dynamic section: a tag's number or 0, and the string of its `index`th entry or NULL. */
uint64_t elf_dynamic_number(const struct elf_file *file, int64_t tag);
const char *elf_dynamic_string(const struct elf_file *file, int64_t tag, size_t index);

/* Visits the undefined dynamic symbols. Gives false if their table cannot be found. */
bool elf_each_import(const struct elf_file *file, void (*visit)(const char *name, void *data),
                     void *data);

/* Whether the file needs a library whose name starts with `prefix`. */
bool elf_needs(const struct elf_file *file, const char *prefix);

/* The `size` bytes of code that load at `address`, or NULL. */
const unsigned char *elf_code(const struct elf_file *file, uint64_t address, uint64_t size);

/* Fills `found` from the symbol table; a function that is not there gets a zero st_value. */
void elf_find_functions(const struct elf_file *file, const char *const names[], size_t count,
                        Elf64_Sym found[]);

/* Whether opening this library may call CUDA. False only if all of the files were found, none calls
 * the driver, and either none has a constructor or none imports a way to CUDA. `loaded_path` gives
 * the file of a library that is loaded already, or NULL. */
bool constructors_may_need_cuda(const char *library, const char *(*loaded_path)(const char *name));
