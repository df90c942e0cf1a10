#include "cli/bench/measure/channel.h"

#include <stdlib.h>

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

void channel_add(struct channel *channel, int arm, const char *name, const struct digest *digest)
{
    struct channel_arm *own = &channel->arms[arm];
    own->name = name;
    channel->span = digest->count > channel->span ? digest->count : channel->span;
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
