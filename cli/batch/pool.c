#include "cli/batch/pool.h"

#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#define MS 1000000LL

enum {
    IDLE_MS = 30000,
    START_PATIENCE_MS = 20000,
    TEND_MS = 100,
    /* A context that is being made holds up other processes' allocations, and a job makes most of
     * its own at once. So its replacement starts so much later, or when it ends. */
    HEAD_START_MS = 20,
    SPARE = 2,        /* standbys past the launches that run side by side */
    CONTEXT_MIB = 600 /* the standbys may take a tenth of a card */
};

struct standby standbys[MAX_STANDBYS];

static int limit;
static int64_t paused_until;
static long used;
static long wasted;

void pool_set_limit(int most)
{
    limit = most;
}

void pool_note_card(int mebibytes)
{
    int fitting = mebibytes / 10 / CONTEXT_MIB;
    if (fitting < limit)
        limit = fitting ? fitting : 1;
}

int pool_count(const struct kind *kind, enum standby_state first, enum standby_state last)
{
    int count = 0;
    for (const struct standby *standby = standbys; standby < standbys + MAX_STANDBYS; standby++)
        count +=
            standby->state >= first && standby->state <= last && (!kind || standby->kind == kind);
    return count;
}

static struct standby *oldest(const struct kind *kind, enum standby_state state)
{
    struct standby *found = NULL;
    for (struct standby *standby = standbys; standby < standbys + MAX_STANDBYS; standby++)
        if (standby->state == state && (!kind || standby->kind == kind) &&
            (!found || standby->since < found->since))
            found = standby;
    return found;
}

struct standby *pool_take(struct kind *kind, bool waits)
{
    int64_t now = kind->seen_at = now_ns();
    struct standby *standby = oldest(kind, PARKED);
    if (!standby && kind->wanted && kind->wanted < limit &&
        kind->wanted <= pool_count(kind, OFFERED, RUNNING) + SPARE)
        kind->wanted++;
    if (!standby && waits)
        standby = oldest(kind, STARTING);
    if (!standby)
        return NULL;
    used++;
    if (kind->not_before < now && standby->state == PARKED)
        kind->not_before = now + HEAD_START_MS * MS;
    return standby;
}

void pool_note_ending(struct kind *kind, bool in_standby)
{
    kind->seen_at = now_ns();
    kind->endings += !in_standby;
    /* In a suite that runs each program once, a standby only takes time from the others. */
    bool worth_it = kind->endings > 1 || wasted <= used + 1;
    if (!kind->wanted && worth_it)
        kind->wanted = 1;
    if (!kind->trouble)
        kind->not_before = 0;
}

void pool_suspend(struct kind *kind, const char *trouble)
{
    kind->trouble = trouble;
    kind->not_before = now_ns() + IDLE_MS * MS;
}

void pool_end(struct standby *standby)
{
    kill(standby->pid, SIGKILL);
    close(standby->socket);
    standby->socket = -1;
    standby->state = ENDING;
}

void pool_step_aside(void)
{
    paused_until = now_ns() + IDLE_MS * MS;
    for (struct standby *standby = standbys; standby < standbys + MAX_STANDBYS; standby++)
        if (standby->state >= STARTING && standby->state <= OFFERED)
            pool_end(standby);
    for (struct kind *kind = kinds; kind < kinds + MAX_KINDS; kind++)
        pool_suspend(kind,
                     "the standbys have stepped aside for a program that needs the card's memory");
}

/* Takes a standby from the kind that was seen longest ago, if that leaves the shares fair. */
static bool make_room(const struct kind *needy)
{
    int has = pool_count(needy, STARTING, PARKED);
    struct kind *victim = NULL;
    for (struct kind *kind = kinds; kind < kinds + MAX_KINDS; kind++) {
        int count =
            kind->wanted && kind->seen_at < needy->seen_at ? pool_count(kind, PARKED, PARKED) : 0;
        if (count && (!has || count > has + 1) && (!victim || kind->seen_at < victim->seen_at))
            victim = kind;
    }
    if (!victim)
        return false;
    pool_end(oldest(victim, PARKED));
    victim->wanted = pool_count(victim, STARTING, PARKED);
    wasted++;
    return true;
}

static bool start(struct kind *kind)
{
    int pair[2];
    struct standby *standby = oldest(NULL, FREE);
    if (!standby || (pool_count(NULL, STARTING, OFFERED) >= limit && !make_room(kind)) ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) != 0)
        return false;
    int pid = kind_start_standby(kind, pair[1]);
    close(pair[1]);
    if (pid > 0)
        *standby = (struct standby){kind, now_ns(), STARTING, pid, pair[0], .launcher = -1};
    else
        close(pair[0]);
    return pid > 0;
}

int pool_tend(void)
{
    int64_t now = now_ns();
    int64_t next = now + TEND_MS * MS;
    for (struct standby *standby = standbys; standby < standbys + MAX_STANDBYS; standby++) {
        bool stuck = (standby->state == STARTING || standby->state == OFFERED) &&
                     now - standby->since > START_PATIENCE_MS * MS;
        if (stuck)
            pool_suspend(standby->kind, "a standby took too long to start");
        if (stuck || (standby->state == PARKED && !standby->kind->wanted))
            pool_end(standby);
    }
    for (struct kind *kind = kinds; kind < kinds + MAX_KINDS; kind++) {
        if (now - kind->seen_at > IDLE_MS * MS)
            kind->wanted = 0;
        if (now < kind->not_before || now < paused_until) {
            next = kind->not_before > now && kind->not_before < next ? kind->not_before : next;
            continue;
        }
        kind->trouble = NULL;
        while (kind->wanted && pool_count(kind, STARTING, PARKED) < kind->wanted && start(kind))
            continue;
    }
    return (int)((next - now) / MS) + 1;
}
