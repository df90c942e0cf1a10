#include "shim/kernels/kernels.h"

#include "shim/core/driver.h"
#include "shim/core/state/lock.h"
#include "shim/core/state/log.h"
#include "shim/core/state/signals.h"
#include "shim/guard/dispatch.h"
#include "shim/learn/learning.h"
#include "shim/track/record.h"

#include <stdlib.h>
#include <sys/stat.h>

/* An image that takes longer is being compiled from PTX. Exit and dlopen may have to wait for a
 * thread that loads one, so it is left to the program. */
enum { SLOWEST_IMAGE_MS = 200 };

static struct {
    _Atomic bool is_on;
    char path[PATH_MAX]; /* of the list that is being followed */
    uint64_t version;    /* of that file */
    /* What this run has loaded. LOCK_STATE guards these two. */
    struct image_list *used;
    struct {
        const void *handle;
        const void *module; /* from cuLibraryGetModule */
    } handles[MAX_IMAGES];
    _Atomic int loads;
    _Atomic int taken;
} kernels;

bool kernels_are_wanted(void)
{
    return settings()->level > LEVEL_DEFAULT && settings()->kernels;
}

static enum cause why_not(void)
{
    CUmoduleLoadingMode mode = CU_MODULE_EAGER_LOADING;
    if (!settings()->kernels)
        return CAUSE_KERNELS_OFF;
    if (!driver.get_context_id)
        return CAUSE_OLD_DRIVER;
    if (driver.get_loading_mode(&mode) != CUDA_SUCCESS || mode != CU_MODULE_LAZY_LOADING ||
        getenv("CUDA_MODULE_DATA_LOADING"))
        return CAUSE_EAGER_LOADING;
    return host_debugger_attached() ? CAUSE_DEBUGGER : CAUSE_NONE;
}

static bool find_path(bool is_shared, char path[PATH_MAX])
{
    const struct profile_key *key = learning_key();
    return key && (is_shared ? key->is_interpreter : !key->generated) &&
           profile_path(settings(), is_shared ? key->interpreter_hash : key->hash, KERNELS_SUFFIX,
                        path);
}

static uint64_t version_of(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 ? file.st_ino ^ (uint64_t)file.st_ctim.tv_nsec << 32 : 0;
}

static void follow_list(void)
{
    kernels.version = version_of(kernels.path);
    struct image_list *list = list_read(kernels.path);
    log_debug("kernels: %zu images are to be loaded ahead", list ? (size_t)list->count : 0);
    ahead_follow(list);
    list_free(list);
}

void kernels_start(bool is_shared)
{
    if (settings()->level == LEVEL_DEFAULT)
        return;
    enum cause cause = why_not();
    if (!cause && !kernels.used && !(kernels.used = list_new()))
        cause = CAUSE_MMAP_FAILED;
    kernels.is_on = !cause;
    if (cause) {
        record_outcome(MECHANISM_KERNELS, false, cause);
        return;
    }
    if (!find_path(is_shared, kernels.path))
        *kernels.path = '\0';
    follow_list();
    ahead_continue(0);
}

void kernels_refresh(void)
{
    if (kernels.is_on && version_of(kernels.path) != kernels.version)
        follow_list();
    ahead_continue(1);
}

void kernels_finish(void)
{
    if (!kernels.is_on || !driver_started_here())
        return;
    DISABLE_CANCELLATION();
    PAUSE_DISPATCH();
    kernels.is_on = false;
    for (int is_shared = 0; is_shared < 2; is_shared++)
        if (find_path(is_shared, kernels.path))
            list_save(kernels.path, kernels.used, is_shared);
    if (kernels.taken)
        record_detail(MECHANISM_KERNELS, "%d of %d images", kernels.taken, kernels.loads);
    if (kernels.loads)
        record_outcome(MECHANISM_KERNELS, kernels.taken,
                       kernels.taken          ? CAUSE_KERNELS_AHEAD
                       : !kernels.used->count ? CAUSE_IMAGES_IN_NO_FILE
                       : kernels.version      ? CAUSE_KERNELS_NOT_READY
                                              : CAUSE_NO_PROFILE);
}

/* One call of cuLibraryLoadData or cuModuleLoadData. */
struct load {
    struct image image;
    bool is_listable;
    int64_t began;
};

/* Returns whether `handle` has been set to one that was loaded ahead. */
static bool begin_load(struct load *load, void **handle, const void *address, enum image_call call)
{
    KEEP_ERRNO();
    DISABLE_CANCELLATION();
    load->is_listable =
        kernels.is_on && driver_started_here() && handle && image_at(address, call, &load->image);
    void *loaded = load->is_listable ? ahead_take(&load->image, address) : NULL;
    if (load->is_listable)
        ahead_continue(0); /* after a pause, or for a library that has come since */
    load->began = now_ns();
    kernels.taken += loaded != NULL;
    return loaded && (*handle = loaded);
}

static CUresult end_load(const struct load *load, void *const *handle, CUresult result)
{
    kernels.loads++;
    if (result != CUDA_SUCCESS || !load->is_listable ||
        now_ns() - load->began > SLOWEST_IMAGE_MS * 1000000LL)
        return result;
    lock_take(LOCK_STATE);
    int index = list_add(kernels.used, &load->image);
    if (index >= 0)
        kernels.handles[index].handle = *handle;
    lock_release(LOCK_STATE);
    return result;
}

static CUresult load_library(void **library, const void *code, CUjit_option *jit_options,
                             void **jit_values, unsigned jit_count, CUlibraryOption *options,
                             void **values, unsigned count)
{
    __typeof__(load_library) *real = NEXT(load_library);
    bool is_preserved =
        count == 1 && options && values && *options == CU_LIBRARY_BINARY_IS_PRESERVED && *values;
    struct load load = {.is_listable = false};
    bool is_ahead =
        !jit_count && (!count || is_preserved) &&
        begin_load(&load, library, code, is_preserved ? LOADS_PRESERVED_LIBRARY : LOADS_LIBRARY);
    return end_load(
        &load, library,
        is_ahead ? CUDA_SUCCESS
                 : real(library, code, jit_options, jit_values, jit_count, options, values, count));
}

static CUresult load_module(void **module, const void *code)
{
    __typeof__(load_module) *real = NEXT(load_module);
    struct load load;
    bool is_ahead = begin_load(&load, module, code, LOADS_MODULE);
    return end_load(&load, module, is_ahead ? CUDA_SUCCESS : real(module, code));
}

/* Under LOCK_STATE. The driver may give a handle out again, so the newest image comes first. */
static int index_of(const void *handle)
{
    int index = (int)kernels.used->count - 1;
    while (index >= 0 && kernels.handles[index].handle != handle &&
           kernels.handles[index].module != handle)
        index--;
    return index;
}

static CUresult get_module(void **module, void *library)
{
    CUresult result = NEXT(get_module)(module, library);
    if (result == CUDA_SUCCESS && kernels.is_on) {
        lock_take(LOCK_STATE);
        int index = index_of(library);
        if (index >= 0)
            kernels.handles[index].module = *module;
        lock_release(LOCK_STATE);
    }
    return result;
}

/* Some programs ask again before each launch, and the lock costs two system calls. */
static bool has_just_been_noted(const void *kernel)
{
    static const void *_Atomic recent[256];
    const void *_Atomic *place = &recent[hash_bytes(HASH_START, &kernel, sizeof kernel) % 256];
    bool is_known = *place == kernel;
    *place = kernel;
    return is_known;
}

static CUresult get_kernel(void **kernel, void *handle, const char *name)
{
    CUresult result = NEXT(get_kernel)(kernel, handle, name);
    if (result == CUDA_SUCCESS && kernels.is_on && !has_just_been_noted(*kernel)) {
        lock_take(LOCK_STATE);
        int index = index_of(handle);
        if (index >= 0)
            list_add_name(&kernels.used->entries[index], name);
        lock_release(LOCK_STATE);
    }
    return result;
}

const struct hook KERNEL_HOOKS[] = {
    HOOK("cuLibraryLoadData", load_library), HOOK("cuModuleLoadData", load_module),
    HOOK("cuLibraryGetModule", get_module),  HOOK("cuLibraryGetKernel", get_kernel),
    HOOK("cuModuleGetFunction", get_kernel), {0},
};
