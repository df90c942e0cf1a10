#include "cli/bench/reports.h"

#include "cli/util/text.h"

#include <dirent.h>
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

json_t *reports_last(const json_t *reports)
{
    json_t *last = NULL;
    for (size_t i = 0; i < json_array_size(reports); i++) {
        json_t *report = json_array_get(reports, i);
        if (seconds_at(report, "monotonic_us.exit") > seconds_at(last, "monotonic_us.exit"))
            last = report;
    }
    return last;
}

double reports_saving(const json_t *reports)
{
    double seconds = 0;
    for (size_t i = 0; i < json_array_size(reports); i++)
        seconds += seconds_at(json_array_get(reports, i), "saved_us.measured") +
                   seconds_at(json_array_get(reports, i), "saved_us.estimated");
    return seconds;
}

static double loaded_at(const json_t *report)
{
    return seconds_at(report, "monotonic_us.first_call") -
           seconds_at(report, "phases_us.before_cuda");
}

/* A process cannot time its own end, so its exit lasts until the next starts or the run ends. */
void reports_phases(const json_t *reports, const struct timing *timing, double phases[PHASE_COUNT])
{
    double ended = (double)timing->ended / 1e9;
    double first_load = ended;
    memset(phases, 0, PHASE_COUNT * sizeof *phases);
    for (size_t i = 0; i < json_array_size(reports); i++) {
        const json_t *report = json_array_get(reports, i);
        for (int phase = BEFORE_CUDA; phase <= WORK; phase++)
            phases[phase] += seconds_at(json_at(report, "phases_us"), PHASE_NAMES[phase].key);
        first_load = fmin(first_load, loaded_at(report));
        double exit_began = seconds_at(report, "monotonic_us.exit");
        double next = ended;
        for (size_t j = 0; j < json_array_size(reports); j++) {
            double load = loaded_at(json_array_get(reports, j));
            next = load > exit_began ? fmin(next, load) : next;
        }
        phases[EXIT] += fmax(0, next - exit_began);
    }
    phases[BEFORE_CUDA] += fmax(0, first_load - (double)timing->began / 1e9);
}
