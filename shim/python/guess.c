/* Guesses a script's libraries from its last run, and from a quick look for import statements in it
 * and in the project's modules. The look parses nothing, and may find too much or too little. */
#include "shim/python/host.h"

#include "common/profile/profile.h"
#include "common/system/records.h"
#include "shim/core/state/config.h"
#include "shim/learn/learning.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define RECORD_FORMAT "gpufast-imports 2\n"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."

/* A tool that imports no library pays for the look too, so beyond a few files it stops after
 * LOOK_NS. */
enum { LOOK_NS = 2500000, FEW_FILES = 8 };
enum { LONGEST_FILE = 1 << 17, MAX_FILES = 1024, MAX_ROOTS = 8, TEST_DEPTH = 3 };

static struct {
    struct guess guess;
    int64_t deadline;
    char *roots[MAX_ROOTS]; /* where the project's modules may be, each with its slash */
    size_t root_count;
    char *files[MAX_FILES]; /* to read, in turn */
    size_t file_count;
    uint64_t tried[4 * MAX_FILES]; /* digests of paths, of which a later one may replace another */
} look;

static bool is_late(void)
{
    return look.file_count >= FEW_FILES && now_ns() > look.deadline;
}

static void add_root(const char *folder, size_t length, const char *rest)
{
    if (look.root_count < MAX_ROOTS &&
        asprintf(&look.roots[look.root_count], "%.*s%s", (int)length, folder, rest) >= 0)
        look.root_count++;
}

static bool add_file(const char *folder, const char *name, const char *suffix)
{
    char *path = NULL;
    if (look.file_count == MAX_FILES || asprintf(&path, "%s%s%s", folder, name, suffix) < 0)
        return false;
    uint64_t hash = hash_text(HASH_START, path);
    uint64_t *tried = &look.tried[hash % COUNT_OF(look.tried)];
    bool is_new = *tried != hash && access(path, R_OK) == 0;
    *tried = hash;
    if (is_new)
        look.files[look.file_count++] = path;
    else
        free(path);
    return is_new;
}

/* Adds the file of a dotted name below a folder, and those of the packages on the way. */
static void add_module(const char *folder, const char *dotted)
{
    char path[256];
    snprintf(path, sizeof path, "%s", dotted);
    for (char *dot = path; (dot = strchr(dot, '.')); *dot = '/') {
        *dot = '\0';
        add_file(folder, path, ".py");
        add_file(folder, path, "/__init__.py");
    }
    if (!add_file(folder, path, ".py"))
        add_file(folder, path, "/__init__.py");
}

/* Many projects have a module of their own called `datasets`. */
static bool is_beside_script(const char *name)
{
    static char path[PATH_MAX];
    int length = snprintf(path, sizeof path - sizeof "/__init__.py", "%s%.*s", look.roots[0],
                          (int)strcspn(name, "."), name);
    char *end = path + MIN((size_t)length, strlen(path));
    memcpy(end, ".py", sizeof ".py");
    return access(path, F_OK) == 0 ||
           (memcpy(end, "/__init__.py", sizeof "/__init__.py") && access(path, F_OK) == 0);
}

/* `importer` is the file that has the statement. */
static void see_module(const char *name, const char *importer)
{
    char folder[512];
    size_t dots = strspn(name, ".");
    library_set library = library_of(name);
    if ((library & ~libraries_named() & ~look.guess.libraries) && look.root_count &&
        is_beside_script(name))
        look.guess.shadowed |= library;
    library &= ~look.guess.shadowed;
    look.guess.libraries |= library;
    if (library || is_late())
        return;
    for (size_t i = 0; !dots && i < look.root_count; i++)
        add_module(look.roots[i], name);
    if (dots && dots < 4) {
        snprintf(folder, sizeof folder, "%s", importer);
        char *end = folder + (file_name(folder) - folder);
        snprintf(end, sizeof folder - (size_t)(end - folder), "%s",
                 dots == 1   ? ""
                 : dots == 2 ? "../"
                             : "../../");
        add_module(folder, name + dots);
    }
}

/* Sees each name of "a, b.c as d" below `package`, which is "" or ends with a dot. */
static void see_names(const char *list, const char *package, const char *importer)
{
    for (;;) {
        char name[256];
        char last[56] = "";
        list += strspn(list, " (\t");
        size_t length = strspn(list, NAME_CHARACTERS);
        if (!length)
            break;
        snprintf(name, sizeof name, "%s%s", package,
                 strncat(last, list, MIN(length, sizeof last - 1)));
        see_module(name, importer);
        list += strcspn(list, ",;#\n");
        if (*list++ != ',')
            break;
    }
}

static void see_statement(const char *statement, const char *importer)
{
    statement += starts_with(statement, "lazy ") ? strlen("lazy ") : 0;
    if (starts_with(statement, "import "))
        see_names(statement + strlen("import "), "", importer);
    if (!starts_with(statement, "from "))
        return;
    char package[200];
    const char *name = statement + strlen("from ");
    int length = (int)strspn(name, NAME_CHARACTERS);
    if (!length || !starts_with(name + length, " import "))
        return;
    see_names(name, "", importer);
    snprintf(package, sizeof package, "%.*s%s", length, name, name[length - 1] == '.' ? "" : ".");
    see_names(name + length + strlen(" import "), package, importer);
}

static void see_text(const char *text, const char *importer)
{
    static const char *const OF_TOOLKIT[] = {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", NULL};
    for (const char *at = text; *at; at += strcspn(at, "\n;:"), at += *at != '\0')
        see_statement(at += strspn(at, " \t\xef\xbb\xbf"), importer);
    for (const char *at = text; (at = strstr(at, "CUDA_")); at++)
        look.guess.mentions_driver_variable |=
            at > text && strchr("'\"(", at[-1]) && !starts_with_one(at, OF_TOOLKIT);
}

struct folder {
    const char *path;
    int depth;
};

static void add_tests(const char *path, int depth);

static void see_entry(int folder, const char *name, void *data)
{
    (void)folder;
    const struct folder *parent = data;
    const char *suffix = strrchr(name, '.');
    char *path = NULL;
    if (is_late())
        return;
    if (suffix && strcmp(suffix, ".py") == 0 && strstr(name, "test"))
        add_file(parent->path, "/", name);
    else if (!suffix && (parent->depth || strstr(name, "test")) &&
             asprintf(&path, "%s/%s", parent->path, name) >= 0)
        add_tests(path, parent->depth + 1);
    free(path);
}

static void add_tests(const char *path, int depth)
{
    if (depth <= TEST_DEPTH)
        folder_each(path, see_entry, &(struct folder){path, depth});
}

/* A runner imports the files and modules that its arguments name, or else finds tests by itself. */
static void add_runners_files(char *const *arguments)
{
    for (; *arguments; arguments++) {
        char path[256];
        snprintf(path, sizeof path, "%.*s", (int)strcspn(*arguments, ":"), *arguments);
        if (strstr(path, ".py"))
            add_file("", path, "");
        else if (*path && *path != '-')
            add_tests(path, 1), add_module("", path);
    }
    if (look.file_count)
        add_file("", "conftest.py", "");
    else
        add_tests(".", 0);
}

static void add_script(const struct command *command, const char *text_on_stdin)
{
    static char real[PATH_MAX];
    const char *script = command->script;
    struct stat status = {0};
    if (command->kind == SCRIPT_FILE && realpath(script, real)) {
        size_t folder = (size_t)(file_name(real) - real);
        stat(real, &status);
        add_root(real, folder, "");
        add_root(real, folder, "../");
        add_file(real, S_ISDIR(status.st_mode) ? "/__main__.py" : "", "");
    }
    look.guess.version = hash_bytes(learning_key()->hash, &status.st_ctim, sizeof status.st_ctim);
    add_root("", 0, "");
    add_root("", 0, "src/");
    const char *name = command->kind == SCRIPT_FILE ? file_name(script) : script;
    if (command->kind == SCRIPT_STDIN) {
        look.guess.version = hash_text(HASH_START, text_on_stdin);
        see_text(text_on_stdin, "");
    } else if (command->kind == SCRIPT_COMMAND) {
        see_text(script, "");
    } else if (strcmp(name, "pytest") == 0 || strcmp(name, "unittest") == 0) {
        look.file_count = 0;
        add_runners_files(command->arguments);
    } else if (command->kind == SCRIPT_MODULE) {
        char package[200];
        snprintf(package, sizeof package, "%s.__main__", script);
        see_module(package, "");
    }
}

static void read_record(void)
{
    static char path[PATH_MAX];
    char text[128];
    profile_path(settings(), learning_key()->hash, IMPORTS_SUFFIX, path);
    if (!starts_with(file_start(path, text, sizeof text), RECORD_FORMAT))
        return;
    char *rest = text + strlen(RECORD_FORMAT);
    look.guess.has_run = strtoull(rest, &rest, 16) == libraries_version();
    if (look.guess.has_run) {
        look.guess.libraries |= strtoull(rest, &rest, 16);
        look.guess.import_ms = (int)strtol(rest, NULL, 10);
    }
}

struct guess guess_for(const struct command *command, const char *text_on_stdin)
{
    char *text = malloc(LONGEST_FILE);
    look.deadline = now_ns() + LOOK_NS;
    add_script(command, text_on_stdin);
    for (size_t i = 0; text && i < look.file_count && (i < FEW_FILES || !is_late()); i++)
        see_text(file_start(look.files[i], text, LONGEST_FILE), look.files[i]);
    free(text);
    if (command->kind != SCRIPT_STDIN) /* all scripts on stdin have one profile */
        read_record();
    look.guess.libraries = libraries_with_brought(look.guess.libraries);
    return look.guess;
}

static void replace_if_changed(const char *suffix, const char *text)
{
    static char path[PATH_MAX];
    static char draft[PATH_MAX + 16];
    static char old[1024];
    if (!profile_path(settings(), learning_key()->hash, suffix, path) ||
        strcmp(file_start(path, old, sizeof old), text) == 0)
        return;
    snprintf(draft, sizeof draft, "%s.%d", path, getpid());
    folders_make_for(path, 0700);
    if (file_create(draft, 0600, text, strlen(text)) && rename(draft, path) != 0)
        unlink(draft);
    if (!*old)
        profile_bound_folder(path);
}

void guess_remember(library_set libraries, int64_t import_ns, enum cause cause, const char *why)
{
    char text[512];
    /* Rounded down to a power of two, so that most runs need not write the file. */
    unsigned milliseconds = (unsigned)MIN(import_ns / 1000000, INT32_MAX) | 1;
    snprintf(text, sizeof text, RECORD_FORMAT "%" PRIx64 " %" PRIx64 " %u\n", libraries_version(),
             libraries, 1U << (31 - __builtin_clz(milliseconds)));
    replace_if_changed(IMPORTS_SUFFIX, text);
    snprintf(text, sizeof text, "gpufast-cause 1\n%s %.400s\n", cause_name(cause), why);
    replace_if_changed(CAUSE_SUFFIX, text);
}
