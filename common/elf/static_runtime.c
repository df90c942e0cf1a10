#include "common/elf/static_runtime.h"

const char *const RUNTIME_NAMES[RUNTIME_FUNCTIONS] = {"cudaSetDevice",    "cudaSetDeviceFlags",
                                                      "cudaGetDevice",    "cudaPeekAtLastError",
                                                      "cudaGetLastError", "cudaRuntimeGetVersion"};

/* Knows only what the runtimes' prologues are made of: push, register mov and sub from rsp. */
static size_t instruction_length(const unsigned char *code)
{
    if (memcmp(code, "\xf3\x0f\x1e\xfa", 4) == 0 || memcmp(code, "\x48\x83\xec", 3) == 0)
        return 4; /* endbr64; sub $imm8,%rsp */
    if (memcmp(code, "\x48\x81\xec", 3) == 0)
        return 7; /* sub $imm32,%rsp */
    size_t rex = (code[0] & 0xf0) == 0x40;
    if ((code[rex] & 0xf8) == 0x50)
        return rex + 1; /* push */
    if ((code[rex] == 0x89 || code[rex] == 0x8b) && code[rex + 1] >= 0xc0)
        return rex + 2; /* mov between registers */
    return 0;
}

size_t prologue_length(const unsigned char *code)
{
    size_t length = 0;
    while (length < JUMP_SIZE) {
        size_t next = instruction_length(code + length);
        if (!next)
            return 0;
        length += next;
    }
    return length;
}

static enum cause read_entries(const struct elf_file *file, const Elf64_Sym symbols[],
                               struct static_runtime *runtime)
{
    if (file->header.e_machine != EM_X86_64)
        return CAUSE_NOT_X86_64;
    for (int i = 0; i < RUNTIME_FUNCTIONS; i++) {
        const unsigned char *code = elf_code(file, symbols[i].st_value, MAX_PROLOGUE);
        if (!symbols[i].st_value || !code)
            return CAUSE_SYMBOL_MISSING;
        runtime->addresses[i] = symbols[i].st_value;
        if (i >= RUNTIME_HOOKED)
            continue;
        runtime->prologues[i] = prologue_length(code);
        if (!runtime->prologues[i] || runtime->prologues[i] > symbols[i].st_size)
            return CAUSE_UNKNOWN_INSTRUCTIONS;
    }
    return CAUSE_NONE;
}

struct static_runtime static_runtime_find(const struct elf_file *file)
{
    Elf64_Sym symbols[RUNTIME_FUNCTIONS];
    elf_find_functions(file, RUNTIME_NAMES, RUNTIME_FUNCTIONS, symbols);

    struct static_runtime runtime = {0};
    if (symbols[RUNTIME_SET_DEVICE].st_value) {
        runtime.present = true;
        runtime.why_not = read_entries(file, symbols, &runtime);
    } else if (!elf_has_section(file, ".symtab") && elf_has_section(file, ".nv_fatbin")) {
        runtime.present = true;
        runtime.why_not = CAUSE_STRIPPED;
    }
    return runtime;
}
