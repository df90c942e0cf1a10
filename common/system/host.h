/* Facts about what surrounds the process. */
#pragma once

#include "common/base.h"

/* Also true for a profiler or a sanitizer: each would show the shim's calls as the program's. */
bool host_debugger_attached(void);

bool host_limits_address_space(void);

/* What can be told of the cards without the driver. */
struct host_cards {
    int device_files; /* /dev/nvidiaN that the process may open */
    bool chosen;      /* CUDA_VISIBLE_DEVICES is set, and may hide some */
    bool partitioned; /* WSL2 or MIG, where one device file is not one card */
};
struct host_cards host_cards(void);

/* Whether the process is a rank, or may see several cards. NCCL takes one rank for each card. */
bool host_may_have_peers(void);

/* Whether an orphan of this process might be left as a zombie, or come back to the process.
 * `adopted` says that an ancestor is known to reap it. */
bool host_orphans_unsafe(bool adopted);

/* For drivers that cannot say whether they run under MPS. */
bool host_has_mps_daemon(void);

/* Finds a file in the folder of the running library or program. Gives false if there is none, or
 * `access` refuses it this mode. */
bool file_beside_library(const char *name, int mode, char *path, size_t size);
