/* gpufast run */
#include "cli/commands/commands.h"
#include "cli/probe/inspect.h"
#include "cli/probe/preload.h"
#include "cli/util/options.h"

#include <errno.h>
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
    execvpe(command[0], command,
            environment_for(false, (char *[]){launcher_mark(getppid()), NULL}));
    quit(errno == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN, "%s: %s", command[0],
         strerror(errno));
}
