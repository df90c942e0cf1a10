/* What the files of this folder share. common/batch/attributes.h has the table that they follow. */
#pragma once

#include "common/policy/standby/handover.h"
#include "shim/standby/standby.h"

#include <limits.h>

/* The values of the EQUAL_ATTRIBUTES, one after the other. */
struct identity {
    uint32_t ends[EQUAL_COUNT];
    uint32_t size; /* past the room once something did not fit */
    char bytes[1 << 16];
};

/* Only as much of it is sent as its identity takes. The rest is read from /proc. */
struct job {
    enum message_kind kind;
    int pid;
    int standby;
    int64_t asked_at;
    struct request request;
    bool is_kernel; /* these two: as in struct python_launch */
    bool reads_script_from_stdin;
    struct reason missed; /* why its first attempt at a standby failed, if it did */
    uint64_t plan;        /* a digest of what its profile chooses */
    uint64_t blocked;     /* bit n-1 is signal n */
    uint64_t ignored;
    unsigned umask;
    int parent_death_signal;
    size_t descriptor_count;
    int descriptors[MAX_DESCRIPTORS];
    char random[16];
    char name[16];
    char path[PATH_MAX]; /* that the program was executed by */
    struct identity identity;
};

/* A launch fills it in, and its template and their standbys inherit it. */
extern struct launch {
    const struct standby_calls *calls;
    bool is_python;
    bool has_asked;
    struct strings python_command;
    struct start_wish start; /* of a Python standby */
    bool needs_folder;       /* the driver or the loader may use a relative path */
    int socket;              /* to the server, or -1 */
    int server;              /* its pid */
    size_t argc;             /* these three lie on the stack that the kernel made */
    char **argv;
    char **envp;
    char status[1 << 20]; /* /proc/self/status, which may list 65,536 groups */
    char title[24];       /* here, since /proc shows only anonymous memory */
    struct job job;
} launch;

/* The line of launch.status with this label, from its value on; or "\n". */
const char *status_value(const char *label);

/* The name of an attribute that rules a standby out, or NULL. Lists the descriptors in the job. */
const char *unservable_attribute(void);

/* Fills in the job's identity, and its request's digests. */
void identity_describe(void);

/* Gives the first attribute that differs, or -1. */
int identity_difference(const struct job *own, const struct job *offered);

/* Whether `other` may be traced, which Landlock forbids toward a less confined process. */
bool may_inspect(int other);

uint64_t plan_digest(void);

/* The rest of the job, in the launch. */
void takeover_describe(struct job *job);

/* Gives the attribute that could not be taken over, or NULL. The signals stay blocked. */
const char *takeover(const struct job *job, const int *descriptors, const struct offer *offer);
void takeover_unblock_signals(const struct job *job);

/* Names this process for ps, and so hides the launch's arguments from pkill -f. */
bool take_title(const char *title);

/* The same with another process's name and command line. */
void take_name_of(int pid);

void descriptors_close_all_but(int kept);

/* The anonymous memory that this process has in use. */
int64_t own_host_bytes(void);

/* In a parked standby. Gives false if it has stopped for a launch, or because the node is busy. */
bool shared_pages_copy(void);

/* Gives the libraries' .bss its pages, up to 128 MiB. cuBLASLt's constructors write to 84 MiB of
 * it, which is half of a small job's time. */
void library_data_fill(void);

/* Forks a standby, for which this process stays as the parent. Returns only in the standby. */
void waiter_start(int server);

/* In the standby, just before MESSAGE_STARTED. Gives the socket for the proxy, or -1 if the waiter
 * is ending the standby. */
int waiter_claim(int proxy);

/* In the standby: whether its parent has died, so that nobody could report its status. */
bool waiter_is_gone(void);

/* Before the launch sends its job: lets served_proxy find it. Gives a descriptor to keep open. */
int served_announce(int standby);
void served_note_proxy(int proxy);

/* Why a launch has taken its job back. */
struct verdict {
    enum setback setback;
    char detail[DETAIL_SIZE];
    bool had_signal; /* it is pending again */
};

/* Forks the proxy's witnesses, while the standby checks the job. One of the next two must follow.
 */
void proxy_prepare(void);
void proxy_cancel(void);

/* Returns only if the launch takes the job back, and then with its signals as they were. */
struct verdict proxy_run(int waiter_socket, int run);

/* In the launch. The first returns the memory to share with the run. probation_judge fills in the
 * verdict if it returns PROBATION_FAILED. Otherwise probation_release_output must follow in time.
 */
int probation_create(void);
int probation_ms_left(void);
enum probation_state probation_judge(bool is_late, struct verdict *verdict);
void probation_release_output(void);

/* In the run. `proxy` is its socket to the launch. */
bool probation_join(int memory, int proxy);
void probation_begin(const struct job *job, int64_t longest_ns, const char *bytecode);
