/* Reads from libraries.txt the names of each row's packages, and its `brings`, `card`, `left` and
 * `destructors`.
 */
#include "shim/python/host.h"

#include "shim/core/state/config.h"

#include <ctype.h>

enum { MAX_NAMES = 128, LAST_BIT = 63 };

static struct {
    bool was_read;
    size_t count;
    struct name {
        const char *start;
        size_t length;
        int bit;
    } names[MAX_NAMES];
    library_set brings[LAST_BIT + 1];
    library_set for_cards;
    library_set left;
    library_set named;
} table;

static bool is_in_name(char character)
{
    return isalnum((unsigned char)character) || character == '_' || (character & 0x80);
}

/* Moves past separators. Returns the length of the dotted name there, or 0 at the list's end. */
static size_t next_name(const char **text)
{
    size_t length = 0;
    *text += strspn(*text, ", \t");
    while (is_in_name((*text)[length]) || (*text)[length] == '.')
        length++;
    return length;
}

static library_set find(const char *module)
{
    for (const struct name *name = table.names; name < table.names + table.count; name++)
        if (*module == *name->start && strncmp(module, name->start, name->length) == 0 &&
            !is_in_name(module[name->length]))
            return (library_set)1 << name->bit;
    return 0;
}

static void add_name(const char *start, size_t length, int bit)
{
    if (table.count < MAX_NAMES)
        table.names[table.count++] = (struct name){start, length, MIN(bit, LAST_BIT)};
}

static void read_table(void)
{
    int bit = -1;
    size_t length = 0;
    table.was_read = true;
    for (const char *line = host_source("libraries"); (line = strchr(line, '\n')) && *++line;) {
        const char *value = line + 1;
        bit += *line == '[';
        if (bit < 0)
            continue;
        if (*line == '[')
            for (; (length = next_name(&value)); value += length)
                add_name(value, length, bit);
        else if (starts_with(line, "brings:"))
            for (value += strlen("rings:"); (length = next_name(&value)); value += length)
                table.brings[bit] |= libraries_with_brought(find(value));
        else if (starts_with(line, "card: yes"))
            table.for_cards |= (library_set)1 << bit;
        else if (starts_with(line, "left:"))
            table.left |= (library_set)1 << bit;
    }
    for (const char *name = settings()->imports; (length = next_name(&name)); name += length) {
        if (!find(name))
            add_name(name, length, ++bit);
        table.named |= find(name);
    }
    table.left &= ~table.named;
}

static void read_once(void)
{
    if (!table.was_read)
        read_table();
}

library_set library_of(const char *module)
{
    read_once();
    return find(module) & ~table.left;
}

bool library_is_left(const char *module)
{
    read_once();
    return find(module) & table.left;
}

library_set libraries_with_brought(library_set libraries)
{
    for (library_set rest = libraries; rest; rest &= rest - 1)
        libraries |= table.brings[__builtin_ctzll(rest)];
    return libraries;
}

library_set libraries_for_cards(void)
{
    read_once();
    return table.for_cards | table.named;
}

library_set libraries_named(void)
{
    read_once();
    return table.named;
}

bool library_has_idle_destructors(const char *file)
{
    static const char KEY[] = "\ndestructors:";
    size_t length = 0;
    for (const char *word = host_source("libraries"); (word = strstr(word, KEY));)
        for (word += strlen(KEY); (length = next_name(&word)); word += length)
            if (strncmp(word, file, length) == 0 && !file[length])
                return true;
    return false;
}

uint64_t libraries_version(void)
{
    uint64_t hash = HASH_START;
    read_once();
    for (const struct name *name = table.names; name < table.names + table.count; name++)
        hash = hash_bytes(hash ^ (uint64_t)name->bit, name->start, name->length);
    return hash;
}
