#include "shim/learn/learning.h"

#include "common/profile/key.h"
#include "common/system/host.h"
#include "common/system/scheduler.h"
#include "shim/core/loaded/symbols.h"
#include "shim/core/state/config.h"
#include "shim/core/state/lock.h"
#include "shim/core/state/signals.h"
#include "shim/track/record.h"
#include "shim/track/usage.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

static struct profile_key key;
static bool has_key;
static char path[PATH_MAX]; /* "": no profile is used */
static struct profile profile;
static bool has_profile;
static bool known_at_start;
static struct start_plan plan;

struct start_plan learning_next_plan(void)
{
    /* Counting takes 64 system calls, and only the level fast goes by the count. */
    bool counts = has_profile && settings()->level == LEVEL_FAST;
    return start_plan_for(&(struct start_facts){settings()->level, has_profile ? &profile : NULL,
                                                counts ? host_device_files() : 0,
                                                job_local_rank() >= 0});
}

static void load(void)
{
    enum { NAME_SIZE = 32 };
    has_key = profile_key_of_self(&key);
    if (has_key && settings()->level > LEVEL_DEFAULT && profile_folder(settings(), path) &&
        strlen(path) < PATH_MAX - NAME_SIZE)
        snprintf(path + strlen(path), NAME_SIZE, "/%016" PRIx64 ".profile", key.hash);
    else
        *path = '\0';
    /* The shim does not see these two calls. An interpreter has them for its child processes. */
    struct object program = object_main();
    if (!*key.script &&
        (object_mentions(&program, "closefrom") || object_mentions(&program, "close_range")))
        usage_note_blind_close();
    known_at_start = has_profile = *path && profile_read(path, &profile, NULL);
    plan = learning_next_plan();
}

const struct start_plan *learning_plan(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static _Atomic bool loaded;
    if (!loaded) {
        sigset_t before = signals_block();
        pthread_once(&once, load);
        loaded = true;
        signals_restore(&before);
    }
    return &plan;
}

const struct profile_key *learning_key(void)
{
    learning_plan();
    return has_key ? &key : NULL;
}

bool learning_knows_program(void)
{
    learning_plan();
    return known_at_start;
}

/* The file is read again first: other runs may have taught it something meanwhile. */
static bool update(bool ended)
{
    struct profile known;
    struct profile run = usage_now();
    bool exists = profile_read(path, &known, NULL);
    profile = exists ? profile_merge(known, run) : run;
    if (exists && !ended)
        profile.distrust = known.distrust;
    has_profile = true;
    return (exists && memcmp(&known, &profile, sizeof known) == 0) ||
           profile_write(path, &profile, &key);
}

void learning_save(bool ended)
{
    if (settings()->level == LEVEL_DEFAULT)
        return;
    learning_plan();
    lock_take(LOCK_PROFILE);
    bool saved = *path && update(ended);
    lock_release(LOCK_PROFILE);
    record_outcome(MECHANISM_PROFILE, known_at_start,
                   known_at_start ? "earlier runs chose this one's settings"
                   : saved        ? "this is a first run; the next one uses what it has shown"
                                  : "no profile can be written; see GPUFAST_PROFILES");
}

static void check_needs(const uintptr_t *arguments)
{
    enum { CALLS_BETWEEN_LOOKS = 256 };
    static _Atomic unsigned growth_seen;
    static _Atomic bool known_as_long;
    static THREAD_LOCAL unsigned calls;
    (void)arguments;
    if (usage_growth() == growth_seen && ++calls % CALLS_BETWEEN_LOOKS)
        return;
    bool grew = atomic_exchange(&growth_seen, usage_growth()) != usage_growth();
    struct profile run = usage_now();
    bool outgrown = (plan.queues && (run.graphs || queues_needed(&run) > plan.queues)) ||
                    (plan.copy_queues && why_no_fewer_copy_queues(&run));
    if ((grew && outgrown) || (run.long_runs && !atomic_exchange(&known_as_long, true)))
        learning_save(false);
}

const struct hook LEARNING_HOOKS[] = {WATCH_WORK(check_needs), WATCH_COPIES(check_needs), {0}};
