/* gpufast completions */
#include "cli/commands/commands.h"
#include "cli/util/text.h"
#include "common/settings/settings.h"

#include <getopt.h>
#include <stdio.h>

const struct usage COMPLETIONS_USAGE = {
    .synopsis = "completions bash|zsh",
    .description = "Prints a completion script for that shell.",
};

typedef void option_printer(const char *command, const struct choice *choice);

static void each_option(const struct command *command, option_printer *print)
{
    const struct usage *usage = command->usage;
    for (size_t i = 0; i < COUNT_OF(usage->choices); i++)
        for (const struct choice *choice = usage->choices[i]; choice && choice->name; choice++)
            print(command->name, choice);
    for (const struct setting *row = SETTINGS; usage->takes_settings && row->name; row++)
        print(command->name,
              &(struct choice){0, row->flag, row->words ? row->words : "VALUE", row->meaning});
    if (usage->takes_settings)
        print(command->name, &ENV_FILE_CHOICE);
    print(command->name, &(struct choice){0, "help", NULL, "show the options"});
}

/* The values that an option takes, with spaces between, or NULL. */
static const char *words_of(const struct choice *choice)
{
    if (!choice->value || !strchr(choice->value, '|'))
        return NULL;
    char *words = text_of("%s", choice->value);
    for (char *bar = words; (bar = strchr(bar, '|'));)
        *bar = ' ';
    return words;
}

static void print_bash_value(const char *command, const struct choice *choice)
{
    if (words_of(choice))
        printf("    %s,--%s,*) choices='%s' ;;\n", command, choice->name, words_of(choice));
}

static void print_bash_name(const char *command, const struct choice *choice)
{
    (void)command;
    printf(" --%s", choice->name);
}

static void print_bash(void)
{
    puts("_gpufast() {\n    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - "
         "1]} choices=\n"
         "    if [[ \" ${COMP_WORDS[*]:0:COMP_CWORD} \" == *' -- '* ]]; then\n"
         "        COMPREPLY=()\n        [ \"$before\" != -- ] || mapfile -t COMPREPLY < <(compgen "
         "-c -- \"$word\")\n        return\n    fi\n"
         "    case ${COMP_WORDS[1]},$before,$word in");
    for (const struct command *command = COMMANDS; command->name; command++) {
        each_option(command, print_bash_value);
        printf("    %s,*,-*) choices='", command->name);
        each_option(command, print_bash_name);
        puts("' ;;");
    }
    fputs("    esac\n    [ \"$COMP_CWORD\" != 1 ] || choices='--help --version", stdout);
    for (const struct command *command = COMMANDS; command->name; command++)
        printf(" %s", command->name);
    puts("'\n    mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$word\")\n}\ncomplete -o "
         "default -F _gpufast gpufast");
}

static void print_zsh_option(const char *command, const struct choice *choice)
{
    (void)command;
    const char *value = words_of(choice) ? text_of(":value:(%s)", words_of(choice))
                        : choice->value  ? ":value:_files"
                                         : "";
    printf(" \\\n        %s", shell_word(text_of("*--%s%s[%s]%s", choice->name,
                                                 choice->value ? "=" : "", choice->help, value)));
}

static void print_zsh(void)
{
    fputs("#compdef gpufast\nif ((CURRENT == 2)); then\n    local -a subcommands=(", stdout);
    for (const struct command *command = COMMANDS; command->name; command++)
        printf("\n        %s", shell_word(text_of("%s:%s", command->name, command->summary)));
    puts(")\n    _describe subcommand subcommands\n    return\nfi\nshift "
         "words\n((CURRENT--))\ncase $words[1] in");
    for (const struct command *command = COMMANDS; command->name; command++) {
        printf("%s)\n    _arguments -S", command->name);
        each_option(command, print_zsh_option);
        printf(" \\\n        '%s' ;;\n", strstr(command->usage->synopsis, "COMMAND")
                                             ? "*::command:_normal"
                                             : "*:file:_files");
    }
    puts("esac");
}

int command_completions(int argc, char **argv)
{
    options_next(&COMPLETIONS_USAGE, argc, argv);
    const char *shell = optind + 1 == argc ? argv[optind] : "";
    if (strcmp(shell, "bash") != 0 && strcmp(shell, "zsh") != 0)
        quit(STATUS_USAGE, "completions takes bash or zsh");
    (*shell == 'b' ? print_bash : print_zsh)();
    return 0;
}
