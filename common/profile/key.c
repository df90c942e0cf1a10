/* Which profile belongs to this process. */
#include "common/profile/profile.h"

#include "common/system/processes.h"
#include "common/system/records.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

/* How the workers of multiprocessing, joblib and pytest-xdist are started. */
static const char *const WORKERS[] = {"-c from multiprocessing.",          "-c from joblib.",
                                      "-m joblib.externals.loky",          "-m loky.",
                                      "-c import sys;exec(eval(sys.stdin", NULL};

/* Whether it is such a name, alone or with a version and a build's letters, as in python3.13t. */
static bool is_interpreter_name(const char *name)
{
    static const char NAMES[] = "python platform-python pypy perl ruby julia node lua luajit php "
                                "java R octave octave-cli dotnet";
    size_t length = strcspn(name, "0123456789");
    const char *letters = name + length + strspn(name + length, "0123456789.");
    length -= length && name[length] && name[length - 1] == '-';
    return index_in_words(name, length, NAMES) >= 0 &&
           (!*letters || index_in_words(letters, strlen(letters), "d m t u dm td -c") >= 0);
}

static char word[PATH_MAX];
static char text[PATH_MAX + 64];

struct parse {
    int words;
    bool value_follows;
    char code_option; /* the "m" or "c" of an option whose value is the next word */
};

/* Whether the word is the script, or the value of -m or -c. */
static bool names_the_script(const char *next, const void *data)
{
    struct parse *parse = (struct parse *)data;
    bool skipped = !parse->words++ || parse->value_follows;
    parse->value_follows = false;
    if (skipped || parse->code_option || *next != '-')
        return !skipped;
    if (next[1] == '-')
        return starts_with(next, "--file="); /* R */
    char last = next[strlen(next) - 1];
    parse->value_follows =
        strcmp(next, "-W") == 0 || strcmp(next, "-X") == 0 || strcmp(next, "-cp") == 0;
    if (strlen(next) <= 4 && !parse->value_follows && strchr("mce", last))
        parse->code_option = last;
    return !parse->code_option && next[1] == 'm'; /* -mpytest */
}

static void copy_as_line(char *line, size_t size, const char *from)
{
    size_t length = strnlen(from, size - 1);
    for (size_t i = 0; i < length; i++)
        line[i] = (char)(iscntrl((unsigned char)from[i]) ? ' ' : from[i]);
    line[length] = '\0';
}

/* Leaves in `text` what the interpreter with this pid runs. */
static void read_script(int pid)
{
    static char path[PATH_MAX + 32];
    struct parse parse = {0};
    snprintf(path, sizeof path, "/proc/%d/cmdline", pid);
    if (!record_find(path, '\0', word, sizeof word, names_the_script, &parse))
        *word = parse.code_option = '\0';
    snprintf(path, sizeof path, "/proc/%d/cwd/%s", pid, word);
    if (parse.code_option)
        snprintf(text, sizeof text, "-%c %s", parse.code_option, word);
    else if (starts_with(word, "-m"))
        snprintf(text, sizeof text, "-m %s", word + strlen("-m"));
    else if (!*word || !realpath(*word == '/' ? word : path, text))
        snprintf(text, sizeof text, "%s", word);
}

/* Whether the code that `text` runs is found in the working folder, as a project's tests are. */
static bool depends_on_folder(int pid)
{
    static const char *const RUNNERS[] = {"-m pytest", "-m unittest", "-m ipykernel", NULL};
    if (!*text || starts_with_one(text, RUNNERS) || strcmp(file_name(text), "pytest") == 0)
        return true;
    if (!starts_with(text, "-m "))
        return false;
    const char *module = text + strlen("-m ");
    int length = snprintf(word, sizeof word - sizeof ".py", "/proc/%d/cwd/%.*s", pid,
                          (int)strcspn(module, "."), module);
    return length < PATH_MAX - 4 &&
           (access(word, F_OK) == 0 || (memcpy(word + length, ".py", 4), access(word, F_OK) == 0));
}

static uint64_t with_script(uint64_t hash, int pid)
{
    char path[32];
    hash = hash_text(hash, text);
    const char *notebook = getenv("JPY_SESSION_NAME");
    if (starts_with(text, "-m ipykernel") && notebook)
        hash = hash_text(hash, notebook);
    snprintf(path, sizeof path, "/proc/%d/cwd", pid);
    return depends_on_folder(pid) && realpath(path, word) ? hash_text(hash, word) : hash;
}

/* Python looks for pyvenv.cfg beside the name that it was started by, and in the folder above. */
static uint64_t with_virtual_environment(uint64_t hash)
{
    const char *started = strchr(program_invocation_name, '/') ? program_invocation_name
                                                               : (const char *)getauxval(AT_EXECFN);
    for (int above = 0; started && above < 2; above++) {
        snprintf(text, sizeof text, "%.*s%spyvenv.cfg", (int)(file_name(started) - started),
                 started, above ? "../" : "");
        if (realpath(text, word))
            return hash_text(hash, word);
    }
    return hash;
}

/* What is left of a name that a workflow tool has made, or NULL for any other. Nextflow's is always
 * the same, and Snakemake puts a temporary name in front of the user's, in a folder of its own. */
static const char *generated_name(const char *script)
{
    enum { RANDOM = 8 };
    const char *name = *script == '/' ? file_name(script) : "";
    if (strcmp(name, ".command.sh") == 0)
        return name;
    return strstr(script, "/.snakemake/scripts/tmp") && starts_with(name, "tmp") &&
                   strspn(name + 3, "abcdefghijklmnopqrstuvwxyz0123456789_") == RANDOM
               ? name + 3 + RANDOM
               : NULL;
}

bool profile_key_of_self(struct profile_key *key)
{
    ssize_t length = readlink("/proc/self/exe", text, PATH_MAX);
    if (length <= 0)
        return false;
    text[length] = '\0';
    copy_as_line(key->program, sizeof key->program, text);
    key->interpreter_hash = hash_text(HASH_START, text);
    key->hash = hash_text(key->interpreter_hash, "");
    if (!is_interpreter_name(file_name(key->program)))
        return true;

    key->is_interpreter = true;
    uint64_t hash = key->interpreter_hash = with_virtual_environment(key->interpreter_hash);
    struct process process = {.pid = getpid()};
    read_script(process.pid);
    while (starts_with_one(text, WORKERS) && process_read(process.pid, &process)) {
        /* By its module, so that a resource tracker does not share the workers' profile. */
        hash = hash_bytes(hash, text, strcspn(text, ";"));
        key->is_worker = true;
        read_script(process.pid = process.parent);
    }
    copy_as_line(key->script, sizeof key->script, text);
    key->generated = generated_name(key->script);
    key->hash = with_script(hash, process.pid);
    return true;
}

const char *profile_script_name(const struct profile_key *key)
{
    const char *script = key->script;
    return starts_with(script, "-m ")  ? script + strlen("-m ")
           : *script && *script != '-' ? file_name(script)
                                       : NULL;
}

uint64_t profile_shared_hash(const struct profile_key *key)
{
    if (key->generated)
        return hash_text(key->interpreter_hash, generated_name(key->script));
    int file = *key->script == '/' ? open(key->script, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    ssize_t size = pread(file, text, sizeof text, 0); /* which takes nothing from a pipe */
    close(file);
    return size > 0 ? hash_bytes(key->interpreter_hash, text, (size_t)size) : 0;
}
