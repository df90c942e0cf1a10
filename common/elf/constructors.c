/* What opening a library may set off, as far as its file and those that it needs show. */

#include "common/elf/elf_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { PATH_SIZE = 512, MAX_DEPTH = 4, MAX_FILES = 32 };

struct survey {
    const char *(*loaded_path)(const char *name);
    int files;
    bool constructors;
    bool way_to_cuda;
    bool certain_risk;
};

static void note_import(const char *name, void *data)
{
    /* A static runtime imports dlvsym. The others wait for a context that is under way. */
    static const char *const WAYS[] = {"cuda",   "__cuda", "dlvsym",   "dlopen", "dlclose",
                                       "setenv", "putenv", "unsetenv", "fork",   NULL};
    struct survey *survey = data;
    survey->way_to_cuda |= starts_with_one(name, WAYS);
    survey->certain_risk |= is_driver_name(name);
}

/* `folders` is a list with colons, in which $ORIGIN is the folder of the file `origin`. */
static bool search(const char *folders, const char *origin, const char *name, char path[PATH_SIZE])
{
    for (size_t length = 0; folders && *folders; folders += length + (folders[length] == ':')) {
        length = strcspn(folders, ":");
        size_t token = starts_with(folders, "$ORIGIN") ? strlen("$ORIGIN") : 0;
        if (snprintf(path, PATH_SIZE, "%.*s%.*s/%s", token ? (int)(file_name(origin) - origin) : 0,
                     origin, (int)(length - token), folders + token, name) < PATH_SIZE &&
            access(path, R_OK) == 0)
            return true;
    }
    return false;
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH bounds it */
static void look_at(struct survey *survey, const char *name, const struct elf_file *parent,
                    const char *origin, int depth)
{
    static const char *const GLIBC[] = {"libc.so",  "libm.so",  "libdl.so", "libpthread.so",
                                        "librt.so", "ld-linux", NULL};
    if (starts_with_one(name, GLIBC) || survey->certain_risk)
        return;
    char found[PATH_SIZE];
    const char *loaded = survey->loaded_path(name);
    const char *libc = survey->loaded_path("libc.so");
    const char *path = loaded ? loaded : strchr(name, '/') ? name : found;
    bool exists =
        path != found ||
        (parent && search(elf_dynamic_string(parent, DT_RPATH, 0), origin, name, found)) ||
        search(getenv("LD_LIBRARY_PATH"), origin, name, found) ||
        (parent && search(elf_dynamic_string(parent, DT_RUNPATH, 0), origin, name, found)) ||
        (libc && search("$ORIGIN", libc, name, found));
    struct elf_file file;
    if (!exists || depth > MAX_DEPTH || ++survey->files > MAX_FILES || !elf_open(&file, path)) {
        survey->certain_risk = true;
        return;
    }
    /* The compiler's start files put one entry of their own in every library's array. */
    survey->constructors |= !loaded && elf_dynamic_number(&file, DT_INIT_ARRAYSZ) > sizeof(void *);
    survey->certain_risk |= !elf_each_import(&file, note_import, survey);
    const char *needed = NULL;
    for (size_t i = 0; (needed = elf_dynamic_string(&file, DT_NEEDED, i)); i++)
        look_at(survey, needed, &file, path, depth + 1);
    elf_close(&file);
}

bool constructors_may_need_cuda(const char *library, const char *(*loaded_path)(const char *name))
{
    struct survey survey = {.loaded_path = loaded_path};
    look_at(&survey, library, NULL, "", 0);
    return survey.certain_risk || (survey.constructors && survey.way_to_cuda);
}
