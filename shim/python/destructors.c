/* Most of PyTorch's exit goes on static destructors that take its operators out of the dispatcher,
 * one by one. For the libraries that the table names, a template does not register those that are
 * registered while the library is being loaded. Any later one may write a file, and stays. */
#include "shim/python/host.h"

#include "shim/core/loaded/symbols.h"
#include "shim/core/state/config.h"
#include "shim/track/record.h"

typedef int registrar(void (*destructor)(void *), void *object, void *library);

static struct {
    registrar *real;
    struct object libraries[16];
    size_t library_count;
    int left_out;
} destructors;

static THREAD_LOCAL bool is_loading;

static bool is_in_named_library(const void *address)
{
    for (size_t i = 0; i < destructors.library_count; i++)
        if (object_holds(&destructors.libraries[i], address))
            return true;
    return false;
}

/* A function of another library stays, since that of std::ios_base::Init flushes std::cout. So does
 * one without an object, which is how atexit registers its own. */
static int register_unless_loading(void (*destructor)(void *), void *object, void *library)
{
    if (!is_loading || !object || !is_in_named_library((const void *)destructor))
        return destructors.real(destructor, object, library);
    destructors.left_out++;
    return 0;
}

static void take_registrar(const struct slot *slot)
{
    if (strcmp(slot->name, "__cxa_atexit") == 0 &&
        (destructors.real = (registrar *)symbols_named("__cxa_atexit").first))
        slot_write(slot, (void *)register_unless_loading);
}

void destructors_see_library(const struct object *library)
{
    is_loading = settings()->quick_exit && library_has_idle_destructors(file_name(library->path)) &&
                 object_needs(library, "libstdc++") &&
                 destructors.library_count < COUNT_OF(destructors.libraries);
    if (!is_loading)
        return;
    destructors.libraries[destructors.library_count++] = *library;
    object_each_slot(library, take_registrar);
}

void destructors_end_loading(void)
{
    is_loading = false;
}

bool destructors_record_exit(const char *why_thawed)
{
    bool is_quick = settings()->quick_exit && !*why_thawed;
    record_outcome(MECHANISM_QUICK_EXIT, is_quick,
                   is_quick                 ? CAUSE_QUICK_EXIT
                   : settings()->quick_exit ? CAUSE_OBJECT_HAS_WORK
                                            : CAUSE_QUICK_EXIT_OFF);
    if (is_quick)
        record_detail(MECHANISM_QUICK_EXIT, "%d static destructors were left out",
                      destructors.left_out);
    else if (settings()->quick_exit)
        record_detail(MECHANISM_QUICK_EXIT, "%s", why_thawed);
    return is_quick;
}
