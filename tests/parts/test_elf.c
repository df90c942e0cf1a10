#include "support.h"

#include "common/elf/static_runtime.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static const struct {
    unsigned char code[MAX_PROLOGUE];
    size_t length;
} PROLOGUES[] = {
    {"\x41\x56\x41\x55\x41\x54\x55\x89\xfd\x53\x48\x81\xec\xb0\0\0\0", 17},
    {"\x55\x48\x89\xe5\x41\x57\x41\x56\x41\x55\x41\x54\x41\x89\xfc", 15},
    {"\xf3\x0f\x1e\xfa\x55\x48\x89\xe5\x53\x48\x83\xec\x10\x53", 14},
    {"\x55\x48\x8b\x05\x10\0\0\0", 0}, /* a load relative to rip */
    {"\x55\xe8\0\0\0\0", 0},           /* a call */
    {"\xcc\x48\x89\xe5", 0},           /* a breakpoint */
};

TABLE_TEST(only_movable_instructions_are_a_prologue, ROWS(PROLOGUES))
{
    ck_assert_uint_eq(prologue_length(PROLOGUES[_i].code), PROLOGUES[_i].length);
}

/* Damage goes mostly where the tables are: at either end. The copy lies against a guard page. */
TABLE_TEST(damaged_files_are_read_within_their_bounds, 2)
{
    size_t size = 0;
    static char sound[1 << 21];
    const char *build = getenv("BUILD");
    ck_assert(build && chdir(build) == 0);
    size = (size_t)read(open(_i ? "sim/stripped" : "sim/static", O_RDONLY), sound, sizeof sound);
    ck_assert_uint_lt(size, sizeof sound);
    size_t room = (size + 4095) / 4096 * 4096;
    char *pages = mmap(NULL, room + 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert_int_eq(mprotect(pages, room, PROT_READ | PROT_WRITE), 0);

    unsigned seed = 1;
    int present = 0;
    const int rounds = 20000;
    for (int round = 0; round < rounds; round++) {
        size_t length = round % 10 ? size : 1 + (size_t)rand_r(&seed) % size;
        char *copy = memcpy(pages + room - length, sound, length);
        for (int hits = rand_r(&seed) % 40; hits > 0; hits--) {
            size_t depth = (size_t)rand_r(&seed) % (hits % 3 ? 1024 : 16384) % length;
            copy[hits % 2 ? depth : length - 1 - depth] = (char)(hits % 5 ? rand_r(&seed) : -1);
        }
        struct elf_file file;
        if (!elf_view(&file, copy, length))
            continue;
        struct static_runtime found = static_runtime_find(&file);
        present += found.present && elf_interpreter(&file) && !elf_needs(&file, "libnone");
        if (found.present && !found.why_not && !elf_code(&file, found.addresses[0], JUMP_SIZE))
            ck_abort_msg("round %d gave an address outside the code", round);
    }
    ck_assert_int_gt(present, rounds / 10);
    ck_assert_int_lt(present, rounds);
}
