/* The gate's stubs in the order of its entries, from an architecture's macro `stub`. */
    .set next_index, 0

.macro exported_stub name
    .globl \name
    .type \name, %function
\name:
    stub
    .size \name, GATE_STUB_SIZE
.endm

    .balign GATE_STUB_SIZE
    .globl gate_pool
    .hidden gate_pool
gate_pool:
    .cfi_startproc
    .rept GATE_POOL_SIZE
    stub
    .endr
#define DRIVER_EXPORT(name) exported_stub name
#include "driver_exports.h"
#define OPENCL_EXPORT(name, watcher, position) exported_stub name
#include "wait/opencl_calls.h"
    .cfi_endproc

    .section .note.GNU-stack, "", %progbits
