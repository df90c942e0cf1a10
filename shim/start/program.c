#include "shim/start/program.h"

#include "common/elf/static_runtime.h"

bool program_shows_cuda(const struct object *program)
{
    if (object_needs(program, "libcudart.so") || object_needs(program, DRIVER_SONAME))
        return true;
    struct elf_file file;
    if (!object_mentions(program, "dlvsym") || !elf_open(&file, "/proc/self/exe"))
        return false;
    bool found = elf_has_section(&file, ".nv_fatbin") || static_runtime_find(&file).present;
    elf_close(&file);
    return found;
}
