#include "cli/bench/results.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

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

/* A file that one arm fails to write must not pass for the last arm's. It is not ours to delete,
 * and clocks are too coarse to tell, so it is dated 1970 for the length of the run. */
static const struct timespec MARK = {.tv_sec = 2};

static void set_modified(const char *path, struct timespec time)
{
    utimensat(AT_FDCWD, path, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, time}, 0);
}

struct digester *results_before_run(struct results *results)
{
    for (int i = CHANNEL_FIRST_FILE; i < results->count; i++) {
        struct stat status;
        if (stat(results->channels[i].name, &status) == 0 && S_ISREG(status.st_mode)) {
            results->channels[i].modified = status.st_mtim;
            set_modified(results->channels[i].name, MARK);
        }
    }
    digester_start(&results->digester, results->ignored);
    return &results->digester;
}

static void digest_note(struct digester *digester, const char *note)
{
    digester_start(digester, (struct patterns){0});
    digester_add(digester, note, strlen(note));
}

static void digest_file(struct results *results, struct channel *channel)
{
    struct stat status;
    bool exists = stat(channel->name, &status) == 0 && S_ISREG(status.st_mode);
    bool stale = exists && status.st_mtim.tv_sec == MARK.tv_sec;
    if (stale)
        set_modified(channel->name, channel->modified);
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

static void compare(struct results *results, struct channel *channel, int arm, const char *name)
{
    const struct digest *digest = digester_finish(&results->digester);
    if (arm == 0 && !channel->reference)
        channel->reference = memcpy(must(malloc(sizeof *digest)), digest, sizeof *digest);
    else if (arm >= 0 && !channel->differences[arm])
        channel->differences[arm] = digest_difference(channel->reference, "stock", digest, name);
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
        if (results->channels[i].differences[arm] && !results->channels[i].differences[0])
            return true;
    return false;
}

bool results_all_comparable(const struct results *results)
{
    for (int i = 0; i < results->count; i++)
        if (results->channels[i].differences[0] ||
            (i >= CHANNEL_FIRST_FILE && !results->channels[i].written))
            return false;
    return true;
}
