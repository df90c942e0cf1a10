/* The stubs that C cannot express: they jump on with the caller's arguments and return address.
 * "hint 34" is BTI's landing pad, which older assemblers cannot spell. */
#include "shim/interpose/gate.h"

    .text

/* NAME(a, b) jumps to ROUTER(a, b, return address). */
.macro routed name, router
    .globl \name
    .type \name, %function
\name:
    .cfi_startproc
    hint 34
    stp x29, x30, [sp, #-32]!
    .cfi_def_cfa_offset 32
    .cfi_offset x29, -32
    .cfi_offset x30, -24
    mov x29, sp
    stp x0, x1, [sp, #16]
    mov x2, x30
    bl \router
    mov x16, x0
    ldp x0, x1, [sp, #16]
    ldp x29, x30, [sp], #32
    .cfi_restore x29
    .cfi_restore x30
    .cfi_def_cfa_offset 0
    br x16
    .cfi_endproc
    .size \name, . - \name
.endm

    routed dlsym, loader_route_dlsym
    routed dlopen, loader_route_dlopen

/* Entered with the entry's index in x17. */
    .type gate, %function
gate:
    .cfi_startproc
    adrp x9, driver_call_holds
    add x9, x9, :lo12:driver_call_holds
    ldar w9, [x9]
    cbnz w9, 1f
    adrp x16, gate_entries
    add x16, x16, :lo12:gate_entries
    add x16, x16, x17, lsl #GATE_ENTRY_SHIFT
    ldr x16, [x16]
    cbz x16, 1f
    br x16
1:
    sub sp, sp, #160
    .cfi_def_cfa_offset 160
    stp x29, x30, [sp, #144]
    .cfi_offset x29, -16
    .cfi_offset x30, -8
    add x29, sp, #144
    stp x0, x1, [sp]
    stp x2, x3, [sp, #16]
    stp x4, x5, [sp, #32]
    stp x6, x7, [sp, #48]
    stp d0, d1, [sp, #64]
    stp d2, d3, [sp, #80]
    stp d4, d5, [sp, #96]
    stp d6, d7, [sp, #112]
    str x8, [sp, #128]
    mov w0, w17
    mov x1, x30
    mov x2, sp
    bl gate_enter
    mov x16, x0
    ldp x0, x1, [sp]
    ldp x2, x3, [sp, #16]
    ldp x4, x5, [sp, #32]
    ldp x6, x7, [sp, #48]
    ldp d0, d1, [sp, #64]
    ldp d2, d3, [sp, #80]
    ldp d4, d5, [sp, #96]
    ldp d6, d7, [sp, #112]
    ldr x8, [sp, #128]
    ldp x29, x30, [sp, #144]
    .cfi_restore x29
    .cfi_restore x30
    add sp, sp, #160
    .cfi_def_cfa_offset 0
    br x16
    .cfi_endproc
    .size gate, . - gate

.macro stub
    hint 34
    mov w17, #next_index
    b gate
    .balign GATE_STUB_SIZE
    .set next_index, next_index + 1
.endm

#include "shim/interpose/arch/stubs.inc"
