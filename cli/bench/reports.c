#include "cli/bench/reports.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

const struct phase_name PHASE_NAMES[PHASE_COUNT] = {
    {"before_cuda", "before CUDA"},
    {"driver_start", "driver start"},
    {"context_wait", "waiting for contexts"},
    {"work", "the program's work"},
    {"exit", "exit"},
};

const char *reports_new_folder(void)
{
    const char *parent = getenv("TMPDIR");
    char *folder = text_of("%s/gpufast-XXXXXX", parent && *parent == '/' ? parent : "/tmp");
    if (!mkdtemp(folder))
        warning("cannot make %s: %s", folder, strerror(errno));
    return folder;
}

json_t *reports_collect(const char *folder)
{
    json_t *reports = json_array();
    DIR *listing = opendir(folder);
    for (const struct dirent *entry = NULL; listing && (entry = readdir(listing));) {
        const char *path = text_of("%s/%s", folder, entry->d_name);
        json_array_append_new(reports, json_load_file(path, 0, NULL));
        unlink(path);
    }
    if (listing)
        closedir(listing);
    rmdir(folder);
    return reports;
}

json_int_t report_number(const json_t *report, const char *group, const char *key)
{
    return json_integer_value(json_object_get(json_object_get(report, group), key));
}

json_t *reports_last(const json_t *reports)
{
    json_t *last = NULL;
    for (size_t i = 0; i < json_array_size(reports); i++) {
        json_t *report = json_array_get(reports, i);
        if (report_number(report, "monotonic_us", "exit") >
            report_number(last, "monotonic_us", "exit"))
            last = report;
    }
    return last;
}

static double seconds_at(const json_t *report, const char *group, const char *key)
{
    return (double)report_number(report, group, key) / 1e6;
}

void reports_phases(json_t *report, const struct timing *timing, double phases[PHASE_COUNT])
{
    for (int phase = DRIVER_START; phase <= WORK; phase++)
        phases[phase] = seconds_at(report, "phases_us", PHASE_NAMES[phase].key);
    phases[BEFORE_CUDA] =
        fmax(0, seconds_at(report, "monotonic_us", "first_call") - (double)timing->began / 1e9);
    phases[EXIT] =
        fmax(0, (double)timing->ended / 1e9 - seconds_at(report, "monotonic_us", "exit"));
}
