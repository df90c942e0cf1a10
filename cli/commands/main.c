#include "cli/commands/commands.h"
#include "cli/util/cli.h"

#include <gpufast.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const struct command COMMANDS[] = {
    {"run", command_run, &RUN_USAGE, "run a command with the shim"},
    {"batch", command_batch, &BATCH_USAGE,
     "run a sweep, a test suite or a job script, with every program in it faster"},
    {"shell", command_shell, &SHELL_USAGE,
     "start a shell in which whatever you run again gets standbys"},
    {"status", command_status, &USAGE_OF_STATUS,
     "show what a batch or shell has served, missed and holds"},
    {"ab", command_ab, &AB_USAGE,
     "time a command with and without the shim, and compare its results"},
    {"report", command_report, &REPORT_USAGE, "sum up what was saved, and say what to change"},
    {"tune", command_tune, &TUNE_USAGE,
     "find the settings that help a command, with the price of each"},
    {"keep", command_keep, &KEEP_USAGE,
     "hold the driver started, so that programs need not start it"},
    {"doctor", command_doctor, &DOCTOR_USAGE,
     "show the node, the settings, and what applies to a program"},
    {"completions", command_completions, &COMPLETIONS_USAGE,
     "print a completion script for bash or zsh"},
    {0},
};

static void print_usage(FILE *out)
{
    fputs("Usage: gpufast SUBCOMMAND [options]\n\n"
          "Makes existing CUDA programs start and exit faster.\n\n",
          out);
    for (size_t i = 0; COMMANDS[i].name; i++)
        fprintf(out, "  %-13s%s\n", COMMANDS[i].name, COMMANDS[i].summary);
    fputs("\nEach takes --help. gpufast --version prints the version.\n", out);
}

/* At every exit: what is printed is the command's result, so losing it is a failure. */
static void check_output(int status, void *unused)
{
    (void)unused;
    if (fflush(stdout) != 0 || ferror(stdout)) {
        perror("gpufast: cannot write the output");
        _exit(status ? status : STATUS_FAULT);
    }
}

int main(int argc, char **argv)
{
    on_exit(check_output, NULL);
    if (argc < 2) {
        print_usage(stderr);
        return STATUS_USAGE;
    }
    const char *word = argv[1];
    if (strcmp(word, "--version") == 0 || strcmp(word, "-V") == 0) {
        puts("gpufast " GPUFAST_VERSION);
        return 0;
    }
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) {
        print_usage(stdout);
        return 0;
    }
    for (size_t i = 0; COMMANDS[i].name; i++)
        if (strcmp(word, COMMANDS[i].name) == 0)
            return COMMANDS[i].run(argc - 1, argv + 1);
    quit(STATUS_USAGE, "no such subcommand: %s; see gpufast --help", word);
}
