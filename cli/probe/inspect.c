#include "cli/probe/inspect.h"

#include "common/system/records.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

static bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static const char *search_path(const char *name)
{
    if (strchr(name, '/'))
        return is_file(name) ? name : NULL;
    const char *folders = getenv("PATH");
    char *rest = text_of("%s", folders ? folders : "/bin:/usr/bin");
    for (const char *folder = NULL; (folder = strsep(&rest, ":"));) {
        const char *path = text_of("%s/%s", *folder ? folder : ".", name);
        if (is_file(path) && access(path, X_OK) == 0)
            return path;
    }
    return is_file(name) ? name : NULL; /* a script for an interpreter */
}

static const char *interpreter_of(const char *path)
{
    char name[256];
    FILE *file = fopen(path, "re");
    bool is_script = file && fscanf(file, "#!%255s", name) == 1;
    if (file)
        fclose(file);
    return is_script ? text_of("%s", name) : NULL;
}

/* The loader ignores LD_PRELOAD's paths when a program gains privileges. */
static const char *privilege_gained(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    if ((status.st_mode & S_ISUID) && status.st_uid != getuid())
        return "it is setuid";
    if ((status.st_mode & S_ISGID) && status.st_gid != getgid())
        return "it is setgid";
    if (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0)
        return "it has file capabilities";
    return NULL;
}

static void inspect_elf(const struct elf_file *file, struct inspection *found)
{
    /* The loader has no interpreter either, but it does read LD_PRELOAD. */
    const char *loader = elf_interpreter(file);
    if (!loader && !starts_with(file_name(found->path), "ld-"))
        found->no_preload = "it is fully static";
    else if (loader && strstr(loader, "ld-musl"))
        found->no_preload = "it uses musl, and the shim needs glibc";
    found->links_driver = elf_needs(file, "libcuda.so");
    struct static_runtime runtime = static_runtime_find(file);
    if (elf_needs(file, "libcudart.so")) {
        found->runtime = RUNTIME_SHARED;
    } else if (runtime.present) {
        found->runtime = elf_has_section(file, ".symtab") ? RUNTIME_STATIC : RUNTIME_STRIPPED;
        found->static_runtime = runtime;
    }
}

struct inspection inspect_program(const char *name)
{
    struct inspection found = {.path = search_path(name)};
    if (!found.path)
        return found;
    found.interpreter = interpreter_of(found.path);
    const char *binary = found.interpreter ? found.interpreter : found.path;
    found.no_preload = privilege_gained(binary);
    struct elf_file file;
    if (elf_open(&file, binary)) {
        inspect_elf(&file, &found);
        elf_close(&file);
    } else if (starts_with(file_start(binary, (char[EI_NIDENT]){0}, EI_NIDENT), ELFMAG "\1")) {
        found.no_preload = "it is a 32-bit program";
    }
    return found;
}

void warn_if_unreachable(const char *name)
{
    const char *reason = inspect_program(name).no_preload;
    if (reason)
        warning("%s runs without the shim: %s", name, reason);
}
