#include "shim/core/state/config.h"

#include "common/system/host.h"
#include "shim/core/loaded/objects.h"
#include "shim/core/loaded/symbols.h"
#include "shim/core/state/signals.h"

#include <pthread.h>
#include <sys/auxv.h>
#include <unistd.h>

static struct {
    struct settings current;
    enum cause exclusion;
    _Atomic bool was_read;
} config;

struct program_names own_names(void)
{
    /* The file that was executed: the script, where the program is its interpreter. */
    const char *executed = (const char *)getauxval(AT_EXECFN);
    return (struct program_names){executed ? file_name(executed) : "",
                                  program_invocation_short_name};
}

static void read_current(void)
{
    KEEP_ERRNO();
    static char path[PATH_MAX];
    settings_read(&config.current, environ);
    if (config.current.enabled)
        config.exclusion = why_shim_is_off(&config.current, own_names());
    /* With the module loaded, the command itself is preloaded too, and must stay a plain client. */
    if (!config.current.enabled || strcmp(program_invocation_short_name, "gpufast") == 0 ||
        file_beside_library(SITE_OFF_FILE, F_OK, path, sizeof path)) {
        config.exclusion = CAUSE_NONE;
        config.current.enabled = false;
    }
    config.current.enabled &= !config.exclusion;
    config.was_read = true;
}

enum cause settings_exclusion(void)
{
    settings();
    return config.exclusion;
}

void settings_read_again(void)
{
    settings_read(&config.current, environ);
}

const struct settings *settings(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!config.was_read && objects_use_glibc()) { /* in a musl program all stays off */
        own_calls_bind(); /* so that nothing under the once can call the loader */
        BLOCK_SIGNALS();
        pthread_once(&once, read_current);
    }
    return &config.current;
}
