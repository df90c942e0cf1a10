#include "shim/start/card_room.h"

#include "shim/core/driver.h"
#include "shim/core/loaded/symbols.h"
#include "shim/core/task.h"

#include <stdatomic.h>

/* A context takes about 500 MiB on the largest cards. The rest is for other processes that are
 * making theirs at this moment. */
#define ENOUGH ((uint64_t)2 << 30)

/* As in nvml.h, which is not among the driver's headers. Each function returns 0 for success. */
struct nvml_memory {
    uint64_t total, free, used;
};

static struct {
    int (*init)(void);
    int (*count)(unsigned *count);
    int (*by_index)(unsigned index, void **device);
    int (*by_bus)(const char *bus, void **device);
    int (*memory)(void *device, struct nvml_memory *memory);
    _Atomic bool is_claimed;
    _Atomic bool is_started;
    struct task task;
} nvml;

/* Returns true for the one caller that is to start it. */
static bool load(void)
{
    if (atomic_exchange(&nvml.is_claimed, true))
        return false;
    void *library = object_open("libnvidia-ml.so.1", RTLD_LAZY);
#define FIND(member, name) (nvml.member = (__typeof__(nvml.member))symbol_in(library, name))
    return library && FIND(init, "nvmlInit_v2") && FIND(count, "nvmlDeviceGetCount_v2") &&
           FIND(by_index, "nvmlDeviceGetHandleByIndex_v2") &&
           FIND(by_bus, "nvmlDeviceGetHandleByPciBusId_v2") &&
           FIND(memory, "nvmlDeviceGetMemoryInfo");
}

/* The first request for a card's handle takes 6 ms. With one card it is clear which that will be.
 */
static void start(int unused)
{
    (void)unused;
    unsigned count = 0;
    bool is_started = nvml.init() == 0;
    if (is_started && nvml.count(&count) == 0 && count == 1)
        nvml.by_index(0, &(void *){0});
    nvml.is_started = is_started;
}

CUresult card_room_prepare_beside(CUresult (*init)(unsigned), unsigned flags)
{
    if (load())
        task_start(&nvml.task, start, 0);
    CUresult result = init(flags);
    task_wait(&nvml.task, 0);
    return result;
}

enum cause card_room_why_not(int card)
{
    char bus[32];
    void *device = NULL;
    struct nvml_memory memory;
    if (load())
        start(0);
    /* By its bus, NVML would tell the memory of the whole card and not of the MIG instance. */
    if (!nvml.is_started || driver_is_mig_instance(card) || !driver.get_bus_id ||
        driver.get_bus_id(bus, sizeof bus, card) != CUDA_SUCCESS ||
        nvml.by_bus(bus, &device) != 0 || nvml.memory(device, &memory) != 0)
        return CAUSE_ROOM_UNKNOWN;
    return memory.free >= MIN(ENOUGH, memory.total / 2) ? CAUSE_NONE : CAUSE_MAY_NOT_FIT;
}
