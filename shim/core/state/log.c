#include "shim/core/state/log.h"
#include "common/batch/batch.h"

#include "shim/core/state/signals.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static bool is_in_background;

void log_at(enum log_level level, const char *format, ...)
{
    if (settings()->log < level)
        return;
    KEEP_ERRNO();
    DISABLE_CANCELLATION();
    char line[900];
    int prefix = snprintf(line, sizeof line, "gpufast[%d]: ", (int)getpid());
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + prefix, sizeof line - (size_t)prefix, format, arguments);
    va_end(arguments);
    size_t length = strlen(line);
    line[length] = '\n';
    char path[BATCH_PATH_SIZE];
    bool goes_to_file = is_in_background && batch_path(BATCH_LOG, path);
    int file = goes_to_file ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600) : -1;
    (void)!write(goes_to_file ? file : STDERR_FILENO, line, length + 1);
    if (file >= 0)
        close(file);
}

void log_in_background(bool is_so)
{
    is_in_background = is_so;
}

void log_bad_settings(void)
{
    static atomic_flag told = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&told))
        return;
    for (const struct setting *setting = SETTINGS; setting->name; setting++)
        if (settings()->rejected & (1U << (setting - SETTINGS)))
            log_warning("%s takes %s; using the default", setting->name, setting->accepts);
}

void log_exclusion(void)
{
    static atomic_flag told = ATOMIC_FLAG_INIT;
    if (settings_exclusion() && !atomic_flag_test_and_set(&told))
        log_summary("%s: the shim is off: %s", program_invocation_short_name,
                    cause_text(settings_exclusion()));
}

void log_absent_cards(const char *setting, card_set named, int card_count)
{
    for (int card = card_count; card < MAX_CARDS; card++)
        if (named & card_bit(card))
            log_warning("%s names card %d, but the program sees %d", setting, card, card_count);
}
