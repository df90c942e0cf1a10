/* A profile: what earlier runs of one program did. It is only a cache; docs/levels.md has the
 * format. */
#pragma once

#include "common/settings/settings.h"

/* clang-format off */
#define PROFILE_FIELDS(X) \
    X(cards)             /* a card_set: whose primary contexts the runs retained */ \
    X(cards_vary) \
    X(several_cards)     /* in one run */ \
    X(visible_cards)     /* in the last run */ \
    X(streams)           /* the most that had work */ \
    X(streams_created) \
    X(copy_streams)      /* the most that had copies */ \
    X(graphs) \
    X(long_runs) \
    X(works_first)       /* these four: before the first CUDA call; 1 is over 5 ms, 2 over 50 ms */ \
    X(closes_descriptors) /* that it has not opened, as a daemon does */ \
    X(forks_first) \
    X(changes_variables) \
    X(own_contexts)      /* from cuCtxCreate */ \
    X(asks_free_memory) \
    X(runs_until_next_early_start) /* after a run that needed no card */ \
    X(default_streams)   /* the legacy stream, and each thread's own that is in use */ \
    X(waits_on_memory)   /* it uses stream memory operations, or waits for another process's work */ \
    X(communicates)      /* it uses NCCL, NVSHMEM or UCX, for all that the shim can tell */ \
    X(could_communicate) /* it loads one of them, as PyTorch always does */ \
    X(unseen_calls) \
    X(writes_variables)  /* these three: before the first CUDA call; a variable_writes */ \
    X(enters_namespaces) \
    X(own_driver) \
    X(needs_own_process) /* it calls setsid, setpgid or tcsetpgrp */ \
    X(partitioned)       /* in the last run: WSL2 or MIG */ \
    X(under_mps)         /* in the last run */ \
    X(learner)           /* the host and pid of the first run, until one is known to have ended */ \
    X(alike_runs)        /* in a row, that needed less than the profile says */ \
    X(alike_digest)      /* of what those needed */
/* clang-format on */

/* PyTorch sets CUDA_MODULE_LOADING=LAZY, which is the driver's default anyway. */
enum variable_writes { WRITES_NOTHING, WRITES_LAZY_LOADING, WRITES_ANY };

struct profile {
#define DECLARE(name) uint64_t name;
    PROFILE_FIELDS(DECLARE)
#undef DECLARE
};

/* Whose profile it is. */
struct profile_key {
    char program[1024];
    char script[1024]; /* an interpreter's script, "-m MODULE" or "-c CODE"; else "" */
    uint64_t hash;
    uint64_t interpreter_hash; /* of the executable and its virtual environment alone */
    bool is_interpreter;
    bool is_worker; /* of multiprocessing, joblib or pytest-xdist */
    bool generated; /* a workflow tool has written the script for this one job */
};

/* Gives false if there is no place for profiles. */
bool profile_folder(const struct settings *settings, char path[PATH_MAX]);

/* Gives false for a file that is missing, damaged or of a newer format. `key` may be NULL. These
 * two have static buffers, to fit the smallest stack. */
bool profile_read(const char *path, struct profile *profile, struct profile_key *key);

/* Replaces the file in one step, and makes its folder if need be. */
bool profile_write(char *path, const struct profile *profile, const struct profile_key *key);

/* The same for any file of that folder. */
bool profile_replace_file(char *path, const char *bytes, size_t size);

/* Adds what a run has shown so far. */
struct profile profile_widen(struct profile known, struct profile run);

/* Counts a run that has ended, and has been added. After many alike, what only cost time goes. */
struct profile profile_count_run(struct profile known, struct profile run);

/* This process, as the value of `learner`. */
uint64_t profile_learner(void);

/* Whether the streams have been counted in a whole run, and not by a first run that may still be
 * under way. */
bool profile_is_complete(const struct profile *profile);

/* The folder of profiles: the names of its files, and its bound. */

#define PROFILE_SUFFIX ".profile"
/* Scripts with the same text, and the jobs of one workflow tool, share such a file. It holds only
 * their cards, about which a wrong guess costs time alone. */
#define SHARED_SUFFIX ".shared"

/* Of a Python script: which listed libraries its last run imported, and why any was not ahead. */
#define IMPORTS_SUFFIX ".imports"
#define CAUSE_SUFFIX ".cause"

/* The images that a program's runs have loaded, or all scripts of an interpreter. */
#define KERNELS_SUFFIX ".kernels"

enum { MAX_PROFILES = 2000 };

/* Gives false, and "", if there is no place for profiles. */
bool profile_path(const struct settings *settings, uint64_t hash, const char *suffix,
                  char path[PATH_MAX]);

/* Whether a file of this name is ours: one with such a suffix, or a draft of it. */
bool profile_is_named(const char *name);

/* If the folder of this new profile has over MAX_PROFILES, removes those that were used longer ago
 * than the average. */
void profile_bound_folder(char *path);

/* This process's key: from its executable and, for an interpreter, its virtual environment and the
 * script or module on its command line. A Python worker goes by what it works for. One thread at a
 * time. */
bool profile_key_of_self(struct profile_key *key);

/* A script's name or a module's, or else NULL. Never code: records hold no arguments. */
const char *profile_script_name(const struct profile_key *key);

/* The hash of the file that the script shares with others like it, or 0. */
uint64_t profile_shared_hash(const struct profile_key *key);
