/* The subcommands. Each takes its own name as argv[0]. */
#ifndef GPUFAST_COMMANDS_H
#define GPUFAST_COMMANDS_H

int command_run(int argc, char **argv);
int command_ab(int argc, char **argv);
int command_keep(int argc, char **argv);
int command_tune(int argc, char **argv);
int command_doctor(int argc, char **argv);

#endif
