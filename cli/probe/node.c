#include "cli/probe/node.h"

#include "cli/util/text.h"
#include "common/system/processes.h"

#include <cuda.h>
#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TIMEOUT_SECONDS = 60 };

/* NVML's header is a package of its own, and these few calls only take handles and integers. */
static int nvml_missing(void)
{
    return -1;
}

static any_function nvml_function(const char *name)
{
    void *library = dlopen("libnvidia-ml.so.1", RTLD_LAZY);
    void *function = library ? dlsym(library, name) : NULL;
    return function ? (any_function)function : (any_function)nvml_missing;
}

#define NVML(name, ...) ((int (*)(__VA_ARGS__))nvml_function(name))
#define CUDA(name) ((__typeof__(name) *)dlsym(library, #name))

static void probe_card(void *library, int ordinal, struct node_card *card)
{
    CUDA(cuDeviceGetName)(card->name, sizeof card->name, ordinal);
    CUDA(cuDeviceGetAttribute)(&card->compute_mode, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, ordinal);
    card->persistence = -1;
    char bus[32] = "";
    void *handle = NULL;
    CUDA(cuDeviceGetPCIBusId)(bus, sizeof bus, ordinal);
    if (NVML("nvmlDeviceGetHandleByPciBusId_v2", const char *, void **)(bus, &handle) != 0)
        return;
    NVML("nvmlDeviceGetPersistenceMode", void *, int *)(handle, &card->persistence);
    /* Given no room, it tells how many there are. */
    NVML("nvmlDeviceGetComputeRunningProcesses_v3", void *, unsigned *, void *)
    (handle, &card->processes, NULL);
}

static void probe(struct node *node)
{
    void *library = dlopen(DRIVER_SONAME, RTLD_LAZY);
    if (!library)
        return;
    node->has_driver = true;
    node->start_error = -1;
    CUDA(cuDriverGetVersion)(&node->cuda_version);
    NVML("nvmlInit_v2", void)();
    NVML("nvmlSystemGetDriverVersion", char *, unsigned)
    (node->driver_version, sizeof node->driver_version);
    node->start_error = (int)CUDA(cuInit)(0);
    int count = 0;
    CUDA(cuDeviceGetCount)(&count);
    for (; node->card_count < count && node->card_count < MAX_CARDS; node->card_count++)
        probe_card(library, node->card_count, &node->cards[node->card_count]);
}

const struct node *node_probe(void)
{
    struct node *node =
        mmap(NULL, sizeof *node, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = node == MAP_FAILED ? -1 : fork();
    if (child < 0)
        quit(STATUS_FAULT, "cannot start a process to ask the driver");
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &(sigset_t){0}, NULL);
        alarm(TIMEOUT_SECONDS);
        probe(node);
        _exit(0);
    }
    waitpid(child, NULL, 0);
    return node;
}

static bool add_if_driver_user(const struct process *process, void *users)
{
    if (process_has_open(process->pid, "/dev/nvidia-uvm"))
        list_add(users, text_of("%s (%d)", process->name, process->pid));
    return false;
}

struct list driver_users(void)
{
    struct list users = {0};
    processes_find(add_if_driver_user, &users);
    return users;
}

static const char *cuda_version(const struct node *node)
{
    return text_of("%d.%d", node->cuda_version / 1000, node->cuda_version % 1000 / 10);
}

static const char *mode_name(int mode)
{
    return mode == CU_COMPUTEMODE_DEFAULT      ? "default"
           : mode == CU_COMPUTEMODE_PROHIBITED ? "prohibited"
                                               : "exclusive";
}

json_t *node_json(const struct node *node)
{
    json_t *cards = json_array();
    for (int i = 0; i < node->card_count; i++) {
        const struct node_card *card = &node->cards[i];
        json_array_append_new(
            cards,
            json_pack("{si so ss so}", "card", i, "name", json_text(card->name), "compute_mode",
                      mode_name(card->compute_mode), "persistence_mode",
                      card->persistence < 0 ? json_null() : json_boolean(card->persistence)));
    }
    return json_pack("{ss? ss? so}", "driver", *node->driver_version ? node->driver_version : NULL,
                     "cuda", node->has_driver ? cuda_version(node) : NULL, "cards", cards);
}

const char *node_summary(const struct node *node)
{
    if (!node->has_driver)
        return "no NVIDIA driver";
    const char *cards = node->card_count > 1
                            ? text_of("%d x %s", node->card_count, node->cards[0].name)
                        : node->card_count ? node->cards[0].name
                                           : "no card";
    return text_of("%s, driver %s (CUDA %s)", cards,
                   *node->driver_version ? node->driver_version : "of unknown version",
                   cuda_version(node));
}
