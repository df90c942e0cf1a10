#include "cli/bench/results.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool has_differed(const struct channel_arm *arm, size_t line)
{
    return arm->differing && (arm->differing[line / 8] >> line % 8 & 1);
}

/* The first line that counts and differs: in `run`, or without one in any of the arm's. Else
 * `span`. */
static size_t first_difference(const struct channel *channel, int arm, const struct digest *run)
{
    for (size_t line = 0; line < channel->span; line++) {
        bool varies = arm && has_differed(channel->arms, line);
        if (varies && channel->length_varies)
            break;
        if (!varies && (run ? digests_differ_at(channel->reference, run, line)
                            : has_differed(&channel->arms[arm], line)))
            return line;
    }
    return channel->span;
}

static void channel_add(struct channel *channel, int arm, const char *name,
                        const struct digest *digest)
{
    struct channel_arm *own = &channel->arms[arm];
    own->name = name;
    channel->span = MAX(digest->count, channel->span);
    if (!channel->reference)
        channel->reference = digest_keep(digest, NULL);
    if (digest->exact == channel->reference->exact)
        return;
    channel->timings_differ |= digest->timings > 0;
    channel->length_varies |= arm == 0 && digest->count != channel->reference->count;
    own->other_lines |= digest->sum != channel->reference->sum;
    if (!own->differing)
        own->differing = must(calloc(DIGEST_LINES / 8, 1));
    for (size_t line = 0; line < channel->span; line++)
        own->differing[line / 8] |= digests_differ_at(channel->reference, digest, line) << line % 8;
    if (!own->witness || first_difference(channel, arm, own->witness) == channel->span)
        own->witness = digest_keep(digest, own->witness);
}

bool channel_is_shuffled(const struct channel *channel)
{
    return !channel->arms[0].other_lines && first_difference(channel, 0, NULL) < channel->span;
}

static const char *describe(const struct channel *channel, int arm)
{
    const struct channel_arm *own = &channel->arms[arm];
    size_t line = own->witness ? first_difference(channel, arm, own->witness) : channel->span;
    if (line < channel->span)
        return digest_difference(channel->reference, "stock", own->witness, own->name, line);
    line = first_difference(channel, arm, NULL);
    return line < channel->span ? text_of("at line %zu", line + 1) : NULL;
}

const char *channel_difference(const struct channel *channel, int arm)
{
    if (channel_is_shuffled(channel))
        return channel->arms[arm].other_lines
                   ? text_of("in '%s' by more than the order of its lines", channel->arms[arm].name)
                   : NULL;
    return describe(channel, arm);
}

size_t channel_varying_lines(const struct channel *channel)
{
    size_t count = 0;
    for (size_t line = 0; line < channel->span; line++)
        count += has_differed(channel->arms, line) || (count && channel->length_varies);
    return channel_is_shuffled(channel) ? 0 : count;
}

const char *channel_variation(const struct channel *channel)
{
    return describe(channel, 0);
}

struct results *results_new(struct list files, struct patterns ignored)
{
    struct results *results = must(calloc(1, sizeof *results));
    results->ignored = ignored;
    results->channels[CHANNEL_STATUS].name = "exit status";
    results->channels[CHANNEL_OUTPUT].name = "stdout";
    for (size_t i = 0; i < files.count; i++)
        results->channels[CHANNEL_FIRST_FILE + i].name = files.items[i];
    results->count = CHANNEL_FIRST_FILE + (int)files.count;
    return results;
}

/* A file that one arm fails to write must not pass for the last arm's. Every write changes st_ctim,
 * once the file system's clock has ticked: within 10 ms, or 2 s where it keeps no fractions. */
static void await_tick(struct timespec changed)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    int64_t tick_us = changed.tv_nsec ? 11000 : 2000000;
    int64_t age_us =
        (now.tv_sec - changed.tv_sec) * 1000000 + (now.tv_nsec - changed.tv_nsec) / 1000;
    if (age_us < tick_us)
        usleep((useconds_t)(age_us > 0 ? tick_us - age_us : tick_us));
}

struct digester *results_before_run(struct results *results)
{
    for (int i = CHANNEL_FIRST_FILE; i < results->count; i++) {
        struct result *channel = &results->channels[i];
        if (stat(channel->name, &channel->before) == 0)
            await_tick(channel->before.st_ctim);
        else
            channel->before = (struct stat){0};
    }
    digester_start(&results->digester, results->ignored);
    return &results->digester;
}

static void digest_note(struct digester *digester, const char *note)
{
    digester_start(digester, (struct patterns){0});
    digester_add(digester, note, strlen(note));
}

static void digest_file(struct results *results, struct result *channel)
{
    struct stat status;
    bool exists = stat(channel->name, &status) == 0 && S_ISREG(status.st_mode);
    bool stale = exists && status.st_ino == channel->before.st_ino &&
                 status.st_ctim.tv_sec == channel->before.st_ctim.tv_sec &&
                 status.st_ctim.tv_nsec == channel->before.st_ctim.tv_nsec;
    FILE *file = exists && !stale ? fopen(channel->name, "re") : NULL;
    if (!file) {
        digest_note(&results->digester, "(the run did not write this file)");
        return;
    }
    channel->written = true;
    digester_start(&results->digester, results->ignored);
    char bytes[BUFSIZ];
    for (size_t size = 0; (size = fread(bytes, 1, sizeof bytes, file));)
        digester_add(&results->digester, bytes, size);
    fclose(file);
}

static void compare(struct results *results, struct result *channel, int arm, const char *name)
{
    if (arm >= 0)
        channel_add(&channel->runs, arm, name, digester_finish(&results->digester));
}

void results_after_run(struct results *results, int arm, const char *name, int status)
{
    compare(results, &results->channels[CHANNEL_OUTPUT], arm, name);
    char number[16];
    snprintf(number, sizeof number, "%d", status);
    digest_note(&results->digester, number);
    compare(results, &results->channels[CHANNEL_STATUS], arm, name);
    for (int i = CHANNEL_FIRST_FILE; i < results->count; i++) {
        digest_file(results, &results->channels[i]);
        compare(results, &results->channels[i], arm, name);
    }
}

bool results_differ(const struct results *results, int arm)
{
    for (int i = 0; i < results->count; i++)
        if (arm && channel_difference(&results->channels[i].runs, arm))
            return true;
    return false;
}

size_t results_timings_set_aside(const struct results *results)
{
    size_t count = 0;
    for (int i = 0; i < results->count; i++)
        count += results->channels[i].runs.timings_differ
                     ? results->channels[i].runs.reference->timings
                     : 0;
    return count;
}

bool results_all_comparable(const struct results *results)
{
    for (int i = 0; i < results->count; i++)
        if (channel_varying_lines(&results->channels[i].runs) ||
            (i >= CHANNEL_FIRST_FILE && !results->channels[i].written))
            return false;
    return true;
}
