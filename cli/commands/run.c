/* gpufast run */
#include "cli/commands/commands.h"
#include "cli/probe/inspect.h"
#include "cli/probe/preload.h"
#include "cli/util/options.h"
#include "common/batch/batch.h"
#include "common/settings/settings.h"

#include <unistd.h>

const struct usage RUN_USAGE = {
    .synopsis = "run [options] -- COMMAND...",
    .description = "Becomes COMMAND, with the shim added to LD_PRELOAD.",
    .takes_settings = true,
};

int command_run(int argc, char **argv)
{
    options_next(&RUN_USAGE, argc, argv);
    char **command = options_command(argc, argv);
    options_apply_files();
    warn_if_unreachable(command[0]);
    const struct settings *settings = settings_in(environ);
    if (settings->enabled && settings->level == LEVEL_MAX && !batch_is_above())
        warning("standbys need gpufast batch --level max or gpufast shell, so this run gets none");
    execvpe(command[0], command, environment_for(false, WORDS(launcher_mark(getppid()))));
    quit(errno == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN, "%s: %s", command[0],
         strerror(errno));
}
