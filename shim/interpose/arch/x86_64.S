/* The stubs that C cannot express: they jump on with the caller's arguments and return address. */
#include "shim/interpose/gate.h"

    .text

/* NAME(a, b) jumps to ROUTER(a, b, return address). */
.macro routed name, router
    .globl \name
    .type \name, @function
\name:
    .cfi_startproc
    endbr64
    push %rdi
    .cfi_adjust_cfa_offset 8
    push %rsi
    .cfi_adjust_cfa_offset 8
    mov 16(%rsp), %rdx
    push %rdx
    .cfi_adjust_cfa_offset 8
    call \router
    pop %rdx
    .cfi_adjust_cfa_offset -8
    pop %rsi
    .cfi_adjust_cfa_offset -8
    pop %rdi
    .cfi_adjust_cfa_offset -8
    jmp *%rax
    .cfi_endproc
    .size \name, . - \name
.endm

    routed dlsym, loader_route_dlsym
    routed dlopen, loader_route_dlopen

/* Entered with the entry's index in r11. No driver function is variadic, so rax is free. */
    .type gate, @function
gate:
    .cfi_startproc
    mov %r11, %r10
    shl $GATE_ENTRY_SHIFT, %r10
    lea gate_entries(%rip), %rax
    mov (%rax,%r10), %rax
    cmpl $0, driver_call_holds(%rip)
    jne 1f
    test %rax, %rax
    jz 1f
    jmp *%rax
1:
    sub $120, %rsp
    .cfi_adjust_cfa_offset 120
    .set slot, 0
    .irp register, rdi, rsi, rdx, rcx, r8, r9, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7
    movq %\register, slot(%rsp)
    .set slot, slot + 8
    .endr
    mov %r11d, %edi
    mov 120(%rsp), %rsi
    mov %rsp, %rdx
    call gate_enter
    .set slot, 0
    .irp register, rdi, rsi, rdx, rcx, r8, r9, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7
    movq slot(%rsp), %\register
    .set slot, slot + 8
    .endr
    add $120, %rsp
    .cfi_adjust_cfa_offset -120
    jmp *%rax
    .cfi_endproc
    .size gate, . - gate

.macro stub
    endbr64
    mov $next_index, %r11d
    jmp gate
    .balign GATE_STUB_SIZE
    .set next_index, next_index + 1
.endm

#include "shim/interpose/arch/stubs.inc"
