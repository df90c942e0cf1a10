#include "shim/lifecycle/report.h"

#include "common/report_format.h"
#include "common/system/scheduler.h"
#include "common/utf8.h"
#include "shim/core/driver.h"
#include "shim/core/state/log.h"
#include "shim/track/record.h"
#include "shim/track/usage.h"

#include <errno.h>
#include <fcntl.h>
#include <gpufast.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *truth(bool value)
{
    return value ? "true" : "false";
}

static void put_text(FILE *out, const char *key, const char *text)
{
    fprintf(out, "\"%s\":%s", key, text ? "\"" : "null,");
    while (text && *text) {
        size_t length = utf8_length(text);
        if (!length)
            fputs("\\ufffd", out);
        else if ((unsigned char)*text < ' ' || *text == '"' || *text == '\\')
            fprintf(out, "\\u%04x", *text);
        else
            fwrite(text, 1, length, out);
        text += length ? length : 1;
    }
    fputs(text ? "\"," : "", out);
}

/* Whole microseconds: %f would follow the program's locale, and write a comma. */
static void put_phases(FILE *out, const struct timing *timing, int64_t exit_began)
{
    int64_t work = exit_began - timing->first_call_at - timing->driver_start_ns - timing->waited_ns;
    fprintf(out, "\"monotonic_us\":{\"first_call\":%" PRId64 ",\"exit\":%" PRId64 "},",
            timing->first_call_at / 1000, exit_began / 1000);
    fprintf(out, "\"phases_us\":{\"before_cuda\":%" PRId64 ",\"driver_start\":",
            (timing->first_call_at - timing->loaded_at) / 1000);
    if (timing->driver_start_ns)
        fprintf(out, "%" PRId64, timing->driver_start_ns / 1000);
    else
        fputs("null", out);
    fprintf(out, ",\"context_wait\":%" PRId64 ",\"work\":%" PRId64 ",\"exit\":%" PRId64 "},",
            timing->waited_ns / 1000, work > 0 ? work / 1000 : 0, (now_ns() - exit_began) / 1000);
}

static void put_cards(FILE *out, const struct timing *timing)
{
    const char *comma = "";
    fputs("\"cards\":[", out);
    for (int card = 0; card < MAX_CARDS; card++) {
        const struct card_timing *made = &timing->cards[card];
        char name[256] = "";
        if (!made->creation_ns)
            continue;
        driver.cuDeviceGetName(name, sizeof name, card);
        fprintf(out, "%s{\"card\":%d,", comma, card);
        put_text(out, "name", name);
        fprintf(out, "\"context_us\":%" PRId64 ",\"background\":%s,\"error\":%d}",
                made->creation_ns / 1000, truth(made->background), made->error);
        comma = ",";
    }
    fputs("],", out);
}

static void put_usage(FILE *out)
{
    struct usage_facts usage = usage_now();
    CUmoduleLoadingMode loading = CU_MODULE_EAGER_LOADING; /* all that drivers before 11.7 know */
    CUresult (*get_loading)(CUmoduleLoadingMode *) =
        (CUresult(*)(CUmoduleLoadingMode *))driver_symbol("cuModuleGetLoadingMode");
    if (get_loading)
        get_loading(&loading);
    fprintf(out,
            "\"usage\":{\"streams\":%d,\"graphs\":%s,\"forks_first\":%s,"
            "\"changes_variables_first\":%s,\"eager_loading\":%s},",
            usage.streams, truth(usage.graphs), truth(usage.forks_first),
            truth(usage.changes_variables_first), truth(loading == CU_MODULE_EAGER_LOADING));
}

static void put_mechanisms(FILE *out)
{
    fputs("\"mechanisms\":{", out);
    for (int i = 0; i < MECHANISM_COUNT; i++) {
        struct outcome outcome = outcome_of(i);
        fprintf(out, "%s\"%s\":{", i ? "," : "", MECHANISM_NAMES[i]);
        put_text(out, "reason", outcome.reason ? outcome.reason : REPORT_NOT_CALLED_FOR);
        fprintf(out, "\"applied\":%s}", truth(outcome.applied));
    }
    fputs("}", out);
}

static void put_line(FILE *out, const char *host, const struct timing *timing, int64_t exit_began)
{
    int version = 0;
    driver.cuDriverGetVersion(&version);
    fprintf(out, "{\"format\":%d,\"gpufast\":\"" GPUFAST_VERSION "\",\"time\":%lld,", REPORT_FORMAT,
            (long long)time(NULL));
    put_text(out, "program", program_invocation_short_name);
    put_text(out, "host", host);
    put_text(out, "job", job_id());
    fprintf(out, "\"pid\":%d,\"driver\":%d,", (int)getpid(), version);
    if (job_rank() < 0)
        fputs("\"rank\":null,", out);
    else
        fprintf(out, "\"rank\":%d,", job_rank());
    put_phases(out, timing, exit_began);
    put_cards(out, timing);
    put_usage(out);
    put_mechanisms(out);
    fputs("}\n", out);
}

/* A file for each process: appending to one loses lines on network file systems, and a full disk
 * would leave half a line in front of the next. */
static bool store(const char *host, const char *line, size_t size)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < size) {
        errno = EFBIG; /* the write would raise SIGXFSZ */
        return false;
    }
    char path[PATH_MAX + 128];
    snprintf(path, sizeof path, "%s/%s-%d-%" PRIx64 ".jsonl", settings()->report, file_name(host),
             (int)getpid(), now_ns());
    mkdir(settings()->report, 0777);
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0)
        return false;
    errno = ENOSPC; /* what a short write means */
    bool whole = write(file, line, size) == (ssize_t)size;
    if (close(file) == 0 && whole)
        return true;
    int error = errno;
    unlink(path);
    errno = error;
    return false;
}

void report_write(const struct timing *timing, int64_t exit_began)
{
    char host[HOST_NAME_MAX + 1] = "";
    char *line = NULL;
    size_t size = 0;
    FILE *out = *settings()->report ? open_memstream(&line, &size) : NULL;
    if (!out)
        return;
    gethostname(host, sizeof host - 1);
    put_line(out, host, timing, exit_began);
    if (fclose(out) != 0 || !store(host, line, size))
        log_summary("no report in %s: %s", settings()->report, strerror(errno));
    free(line);
}
