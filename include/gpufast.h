/* gpufast for programs that can be rebuilt: link with -lgpufast.
 *
 * Cards are CUDA device ordinals. Each int result is a CUresult, so 0 is success. The functions
 * start the driver if the program has not, and return 100 (no device) where there is no driver. */
#ifndef GPUFAST_H
#define GPUFAST_H

#define GPUFAST_VERSION "0.4.0"

#ifdef __cplusplus
extern "C" {
#endif

/* The version of the library that is loaded. */
const char *gpufast_version(void);

/* Sets the flags (cudaDeviceScheduleBlockingSync, ...) of a card's primary context. It creates no
 * context and waits for none. */
int gpufast_set_flags(int card, unsigned flags);

/* Starts making the primary contexts of `count` cards, a thread each, and returns. NULL means every
 * card. Any CUDA call that needs one of the contexts waits for it. */
int gpufast_create_contexts(const int *cards, int count);

/* Waits for every context under way. Returns the error of the first card that failed. */
int gpufast_wait(void);

/* Destroys every active primary context, a thread each: cudaDeviceReset on all cards at once.
 * All device, pinned and managed memory goes with them, so call it last. */
int gpufast_release_contexts(void);

#ifdef __cplusplus
}
#endif

#endif
