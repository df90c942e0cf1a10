/* The environment that a command gets, with the shim or without a trace of it. */
#pragma once

#include "cli/util/cli.h"
#include "common/settings/settings.h"

/* This program's own file. */
const char *own_path(void);

/* The library that belongs to this program, or NULL. */
const char *library_path(void);

/* The pid of a child of this process that is a helper, or was one and stays as the keeper; or 0. */
int helper_child(void);

/* The entries of an LD_PRELOAD value that are not the shim. */
struct list other_preloads(const char *value);

/* This process's environment with the NAME=VALUE `assignments`. The stock one loses the shim and
 * its variables. */
char **environment_for(bool stock, char *const *assignments);

struct settings *settings_in(char *const *environment);

/* The assignment that gives a child of `parent` the early start, whatever its file shows. */
char *launcher_mark(int parent);

/* The variables of this process that change what a run does or how long it takes. */
struct list inherited_settings(void);

/* Names them on stderr, since a shell may hold them from long ago. */
void note_inherited(struct list inherited);

/* The value that `name` has in a list of assignments, the last one counting, or NULL. */
const char *value_in(char *const *assignments, const char *name);
