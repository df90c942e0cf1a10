#include "cli/util/terminal.h"

#include "cli/util/cli.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { BAR_WIDTH = 24 };

static struct {
    int steps_in_all;
    int64_t began;
    int steps_begun;
} progress;

static bool is_terminal(int descriptor)
{
    const char *kind = getenv("TERM");
    return isatty(descriptor) && !(kind && strcmp(kind, "dumb") == 0);
}

const char *styled(enum style style, const char *text)
{
    const char *refusal = getenv("NO_COLOR");
    return is_terminal(STDOUT_FILENO) && !(refusal && *refusal)
               ? text_of("\033[%dm%s\033[0m", style, text)
               : text;
}

void progress_start(int steps)
{
    progress.steps_in_all = steps;
    progress.steps_begun = 0;
    progress.began = now_ns();
}

void progress_step(const char *label)
{
    int done = progress.steps_begun < progress.steps_in_all ? progress.steps_begun++
                                                            : progress.steps_in_all;
    if (!is_terminal(STDERR_FILENO))
        return;
    char bar[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < done * BAR_WIDTH / progress.steps_in_all ? '#' : '-';
    fprintf(stderr, "\r\033[K%-24.24s [%s] %d/%d", label, bar, done, progress.steps_in_all);
    if (done) {
        int left =
            (int)(to_ms(now_ns() - progress.began) / 1000 / done * (progress.steps_in_all - done) +
                  0.5);
        fprintf(stderr, ", %d:%02d left", left / 60, left % 60);
    }
}

void progress_end(void)
{
    if (is_terminal(STDERR_FILENO))
        fputs("\r\033[K", stderr);
}
