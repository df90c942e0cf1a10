/* A subcommand's options: one table gives the parser and the help. */
#pragma once

#include "cli/util/cli.h"

struct choice {
    int key; /* a lower-case letter is also its short form */
    const char *name;
    const char *value; /* NULL for a switch */
    const char *help;
};

struct usage {
    const char *synopsis;
    const char *description;
    const struct choice *choices[2]; /* each ends with an empty row */
    bool takes_settings;
};

/* The next option's key, with its value in optarg, or -1 at the first word that is none. It deals
 * with --help and with errors itself, and puts a setting's value in the environment. */
int options_next(const struct usage *usage, int argc, char **argv);

/* For the subcommands that take settings. */
extern const struct choice ENV_FILE_CHOICE;

/* What --env-file has given, less the settings that have an option of their own on the line. */
struct list options_from_files(void);

/* Puts those in this process's environment. */
void options_apply_files(void);

/* The command that follows the options. */
char **options_command(int argc, char **argv);

int option_count(const char *name, const char *text, int least, int most);
double option_seconds(const char *name, const char *text);

/* Ends the command if `value` is not one that the setting `name` takes. */
void option_check_setting(const char *name, const char *value);

/* The NAME=VALUE lines of a file. Ends the command, with the line's number, if it holds anything
 * else. */
struct list env_file_read(const char *path);
