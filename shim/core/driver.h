/* The real driver: found at run time, and called by the shim past every gate. */
#pragma once

#include "common/causes.h"
#include "shim/core/loaded/objects.h"

#include <cuda.h>

/* What the shim itself calls. A driver that lacks any of these is left alone. */
/* clang-format off */
#define DRIVER_CALLS(X) \
    X(cuInit) X(cuDriverGetVersion) X(cuDeviceGetCount) X(cuDeviceGetAttribute) \
    X(cuDeviceGetName) X(cuDevicePrimaryCtxRetain) X(cuDevicePrimaryCtxRelease) \
    X(cuDevicePrimaryCtxReset) X(cuDevicePrimaryCtxSetFlags) X(cuDevicePrimaryCtxGetState) \
    X(cuCtxGetCurrent) X(cuCtxSetCurrent) X(cuCtxGetDevice) X(cuMemGetInfo) \
    X(cuPointerGetAttribute) X(cuEventCreate) X(cuEventQuery) X(cuEventDestroy) \
    X(cuStreamQuery) X(cuEventRecord) X(cuStreamGetCtx)

/* These are NULL where the driver lacks them. Each has its symbol and its parameters. A driver that
 * has cuCtxGetId has all that follow it. */
#define OPTIONAL_CALLS(X) \
    X(record_context_event, "cuCtxRecordEvent", CUcontext, CUevent) /* from CUDA 12.5 on */ \
    X(get_card_uuid, "cuDeviceGetUuid", CUuuid *, CUdevice) \
    X(get_instance_uuid, "cuDeviceGetUuid_v2", CUuuid *, CUdevice) /* tells MIG instances apart */ \
    X(get_bus_id, "cuDeviceGetPCIBusId", char *, int, CUdevice) \
    X(get_total_memory, "cuDeviceTotalMem_v2", size_t *, CUdevice) \
    X(get_loading_mode, "cuModuleGetLoadingMode", CUmoduleLoadingMode *) \
    X(register_host, "cuMemHostRegister_v2", void *, size_t, unsigned) \
    X(unregister_host, "cuMemHostUnregister", void *) \
    X(get_context_id, "cuCtxGetId", CUcontext, unsigned long long *) /* from CUDA 12.0 on */ \
    X(load_library, "cuLibraryLoadData", CUlibrary *, const void *, CUjit_option *, void **, \
      unsigned, CUlibraryOption *, void **, unsigned) /* as are the next three */ \
    X(unload_library, "cuLibraryUnload", CUlibrary) \
    X(get_kernel, "cuLibraryGetKernel", CUkernel *, CUlibrary, const char *) \
    X(get_kernel_function, "cuKernelGetFunction", CUfunction *, CUkernel) \
    X(load_module, "cuModuleLoadData", CUmodule *, const void *) \
    X(get_module_function, "cuModuleGetFunction", CUfunction *, CUmodule, const char *) \
    X(get_address_range, "cuMemGetAddressRange_v2", CUdeviceptr *, size_t *, CUdeviceptr) \
    X(copy_to_card, "cuMemcpyHtoDAsync_v2", CUdeviceptr, const void *, size_t, CUstream) \
    X(copy_to_host, "cuMemcpyDtoHAsync_v2", void *, CUdeviceptr, size_t, CUstream) \
    X(await_stream, "cuStreamSynchronize", CUstream) \
    X(get_stream_flags, "cuStreamGetFlags", CUstream, unsigned *) \
    X(is_capturing, "cuStreamIsCapturing", CUstream, CUstreamCaptureStatus *) \
    X(exchange_capture_mode, "cuThreadExchangeStreamCaptureMode", CUstreamCaptureMode *) \
    X(create_context, "cuCtxCreate_v2", CUcontext *, unsigned, CUdevice) \
    X(destroy_context, "cuCtxDestroy_v2", CUcontext)
/* clang-format on */

struct driver {
#define DECLARE_CALL(name) __typeof__(name) *(name);
#define DECLARE_OPTIONAL(name, symbol, ...) CUresult (*(name))(__VA_ARGS__);
    DRIVER_CALLS(DECLARE_CALL)
    OPTIONAL_CALLS(DECLARE_OPTIONAL)
};

/* Valid once driver_bind or driver_open has given true. */
extern struct driver driver;

bool driver_is_file(const char *path);

/* Whether `address` lies in a usable driver. The first one met is bound. */
bool driver_bind(const void *address);
bool driver_is_bound(void);

/* Keeps a bound driver loaded: stubs lead into it, and the runtime closes it after a failure. */
void driver_pin(void);

/* Binds the driver by its name or path. `flags` may hold RTLD_NOLOAD. */
bool driver_open(const char *name, int flags);

/* For a forked child, in which a driver that its parent started gives only errors: loads and binds
 * another copy of the same file. */
bool driver_replace(void);

/* Where a function of the first driver lies in the copy. Any other address stays as it is. */
void *driver_translate(void *function);

/* Before cuInit: from now on each file that the driver opens is marked, as teardown.h says. */
void driver_mark_files(void);

const struct object *driver_object(void);
bool driver_holds(const void *address);
void *driver_symbol(const char *name);

/* The value of a card's attribute, or `otherwise` where the driver gives none. */
int driver_attribute(int card, CUdevice_attribute attribute, int otherwise);

int driver_card_count(void);
bool driver_under_mps(void);
bool driver_is_mig_instance(int card);
bool driver_shares_host_memory(int card);

/* The same in every process, whatever CUDA_VISIBLE_DEVICES says. */
uint64_t driver_card_id(int card);

/* Applies GPUFAST_SYNC to a card. A reset and the last cuDevicePrimaryCtxRelease clear the flags,
 * so this comes before every cuDevicePrimaryCtxRetain. */
void driver_apply_sync_policy(int card);

/* Whether this very process, and not a parent, started the driver with the shim on. */
bool driver_started_here(void);
void driver_set_started_here(bool started);

/* Some calls reach the driver unseen. From then on nothing is deferred or handed off. */
void driver_note_unseen_calls(enum cause reason);
enum cause driver_unseen_calls(void);

/* The run has shown something new about how it uses the driver, which the listener saves. It may
 * be called under the loader's locks. */
void driver_listen_to_use(void (*listener)(void));
void driver_announce_use(void);

/* While this is not 0, every driver call enters gate_enter, which may have to make it wait. */
extern _Atomic int driver_call_holds;
