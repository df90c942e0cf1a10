#include "shim/lifecycle/report.h"

#include "common/profile/profile.h"
#include "common/report_format.h"
#include "common/system/records.h"
#include "common/system/scheduler.h"
#include "shim/core/driver.h"
#include "shim/core/state/log.h"
#include "shim/learn/learning.h"
#include "shim/track/record.h"
#include "shim/track/usage.h"

#include <gpufast.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct text {
    char *bytes;
    size_t room;
    size_t length; /* past `room` once something did not fit */
};

/* Adds to a fixed buffer, since a signal handler cannot use stdio or malloc. */
static void text_add(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (text->length < text->room)
        text->length += (size_t)vsnprintf(text->bytes + text->length, text->room - text->length,
                                          format, arguments);
    va_end(arguments);
}

static struct {
    int version;
    CUmoduleLoadingMode loading;
    char card_names[MAX_CARDS][96];
    const char *script;
} asked;

void report_ask_driver(void)
{
    if (!*settings()->report)
        return;
    asked.script = learning_key() ? profile_script_name(learning_key()) : NULL;
    driver.cuDriverGetVersion(&asked.version);
    asked.loading = CU_MODULE_EAGER_LOADING; /* all that drivers before 11.7 know */
    if (driver.get_loading_mode)
        driver.get_loading_mode(&asked.loading);
    for (int card = 0, count = driver_card_count(); card < count && card < MAX_CARDS; card++)
        driver.cuDeviceGetName(asked.card_names[card], sizeof *asked.card_names, card);
}

static const char *truth(bool value)
{
    return value ? "true" : "false";
}

static void put_text(struct text *out, const char *key, const char *text)
{
    text_add(out, "\"%s\":%s", key, text ? "\"" : "null,");
    while (text && *text) {
        size_t length = utf8_length(text);
        if (!length)
            text_add(out, "\\ufffd");
        else if ((unsigned char)*text < ' ' || *text == '"' || *text == '\\')
            text_add(out, "\\u%04x", *text);
        else
            text_add(out, "%.*s", (int)length, text);
        text += length ? length : 1;
    }
    text_add(out, "%s", text ? "\"," : "");
}

/* Whole microseconds: %f would follow the program's locale, and write a comma. */
static void put_phases(struct text *out, const struct timing *timing, int64_t exit_began)
{
    int64_t work = exit_began - timing->first_call_at - timing->driver_start_ns - timing->waited_ns;
    text_add(out, "\"monotonic_us\":{\"first_call\":%" PRId64 ",\"exit\":%" PRId64 "},",
             timing->first_call_at / 1000, exit_began / 1000);
    text_add(out, "\"phases_us\":{\"before_cuda\":%" PRId64 ",\"driver_start\":",
             (timing->first_call_at - timing->loaded_at) / 1000);
    if (timing->driver_start_ns)
        text_add(out, "%" PRId64, timing->driver_start_ns / 1000);
    else
        text_add(out, "null");
    text_add(out, ",\"context_wait\":%" PRId64 ",\"work\":%" PRId64 ",\"exit\":%" PRId64 "},",
             timing->waited_ns / 1000, work > 0 ? work / 1000 : 0, (now_ns() - exit_began) / 1000);
}

static void put_cards(struct text *out, const struct timing *timing)
{
    const char *comma = "";
    text_add(out, "\"cards\":[");
    for (int card = 0; card < MAX_CARDS; card++) {
        const struct card_timing *made = &timing->cards[card];
        if (!made->creation_ns)
            continue;
        text_add(out, "%s{\"card\":%d,", comma, card);
        put_text(out, "name", asked.card_names[card]);
        text_add(out, "\"context_us\":%" PRId64 ",\"background\":%s,\"error\":%d}",
                 made->creation_ns / 1000, truth(made->background), made->error);
        comma = ",";
    }
    text_add(out, "],");
}

static void put_usage(struct text *out)
{
    struct profile usage = usage_now();
    text_add(out, "\"usage\":{");
#define PUT_COUNT(name) text_add(out, "\"" #name "\":%d,", (int)usage.name);
#define PUT_FLAG(name, member, set) text_add(out, "\"" name "\":%s,", truth(usage.member >= (set)));
    USAGE_COUNTS(PUT_COUNT)
    USAGE_FLAGS(PUT_FLAG)
    text_add(out, "\"eager_loading\":%s},", truth(asked.loading == CU_MODULE_EAGER_LOADING));
}

static void put_mechanisms(struct text *out)
{
    text_add(out, "\"mechanisms\":{");
    for (int i = 0; i < MECHANISM_COUNT; i++) {
        struct outcome outcome = outcome_of(i);
        text_add(out, "%s\"%s\":{", i ? "," : "", MECHANISM_NAMES[i]);
        put_text(out, "reason", outcome.cause ? outcome_text(outcome) : REPORT_NOT_CALLED_FOR);
        put_text(out, "cause", outcome.cause ? cause_name(outcome.cause) : NULL);
        text_add(out, "\"applied\":%s}", truth(outcome.applied));
    }
    text_add(out, "}");
}

/* Not getpwuid, which may ask a server. */
static void put_user(struct text *out)
{
    const char *name = getenv("LOGNAME") ? getenv("LOGNAME") : getenv("USER");
    char number[16];
    snprintf(number, sizeof number, "%u", (unsigned)getuid());
    put_text(out, "user", name && *name ? name : number);
    text_add(out, "\"uid\":%s,", number);
}

static void put_line(struct text *out, const char *host, const struct timing *timing,
                     int64_t exit_began, struct savings saved)
{
    text_add(out, "{\"format\":%d,\"gpufast\":\"" GPUFAST_VERSION "\",\"time\":%lld,",
             REPORT_FORMAT, (long long)time(NULL));
    put_text(out, "program", program_invocation_short_name);
    put_text(out, "script", asked.script);
    put_user(out);
    put_text(out, "level", LEVEL_NAMES[settings()->level]);
    text_add(out, "\"saved_us\":{\"measured\":%" PRId64 ",\"estimated\":%" PRId64 "},",
             saved.measured_ns / 1000, saved.estimated_ns / 1000);
    put_text(out, "host", host);
    put_text(out, "job", job_name((char[JOB_NAME_SIZE]){0}));
    text_add(out, "\"pid\":%d,\"driver\":%d,", (int)getpid(), asked.version);
    if (job_rank() < 0)
        text_add(out, "\"rank\":null,");
    else
        text_add(out, "\"rank\":%d,", job_rank());
    put_phases(out, timing, exit_began);
    put_cards(out, timing);
    put_usage(out);
    put_mechanisms(out);
    text_add(out, "}\n");
}

/* A file for each process: appending to one loses lines on network file systems, and a full disk
 * would leave half a line in front of the next. */
static bool store(const char *host, const char *line, size_t size)
{
    static char path[PATH_MAX + 128];
    snprintf(path, sizeof path, "%s/%s-%d-%" PRIx64 ".jsonl", settings()->report, file_name(host),
             (int)getpid(), now_ns());
    if (access(settings()->report, F_OK) != 0)
        folders_make_for(path, 0777);
    return file_create(path, 0666, line, size);
}

void report_write(const struct timing *timing, int64_t exit_began, struct savings saved)
{
    char host[HOST_NAME_MAX + 1] = "";
    static char bytes[1 << 15];
    struct text line = {bytes, sizeof bytes, 0};
    if (!*settings()->report)
        return;
    gethostname(host, sizeof host - 1);
    put_line(&line, host, timing, exit_began, saved);
    errno = EMSGSIZE;
    if (line.length >= line.room || !store(host, bytes, line.length))
        log_summary("the report cannot be written in %s: %s", settings()->report, strerror(errno));
}
