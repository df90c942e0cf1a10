/* The subcommands. Each takes its own name as argv[0]. */
#pragma once

#include "cli/util/options.h"

int command_run(int argc, char **argv);
int command_batch(int argc, char **argv);
int command_shell(int argc, char **argv);
int command_status(int argc, char **argv);
int command_ab(int argc, char **argv);
int command_keep(int argc, char **argv);
int command_tune(int argc, char **argv);
int command_doctor(int argc, char **argv);
int command_report(int argc, char **argv);
int command_completions(int argc, char **argv);

extern const struct usage RUN_USAGE, BATCH_USAGE, SHELL_USAGE, USAGE_OF_STATUS, AB_USAGE,
    KEEP_USAGE, TUNE_USAGE, DOCTOR_USAGE, REPORT_USAGE, COMPLETIONS_USAGE;

struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const struct usage *usage;
    const char *summary;
};

/* Ends with a row that has no name. */
extern const struct command COMMANDS[];
