/* The gate's stubs in the order of its entries, from an architecture's macro `stub`. */
    .set next_index, 0

.balign GATE_STUB_SIZE
    .globl gate_pool
    .hidden gate_pool
gate_pool:
    .cfi_startproc
    .rept GATE_POOL_SIZE
    stub
    .endr
    .cfi_endproc

    .section .note.GNU-stack, "", %progbits

/* The linker marks the library for CET or BTI only if every object is marked. The stubs have
 * landing pads and keep the return address, so they claim whatever the compiler was asked for. */
#if defined(__CET__)
#define PROPERTY 0xc0000002, 4, __CET__ & 3
#elif defined(__ARM_FEATURE_BTI_DEFAULT) && defined(__ARM_FEATURE_PAC_DEFAULT)
#define PROPERTY 0xc0000000, 4, 3
#elif defined(__ARM_FEATURE_BTI_DEFAULT)
#define PROPERTY 0xc0000000, 4, 1
#endif
#ifdef PROPERTY
    .section .note.gnu.property, "a"
    .balign 8
    .long 4, 16, 5 /* the sizes of the name and the value, and NT_GNU_PROPERTY_TYPE_0 */
    .asciz "GNU"
    .long PROPERTY, 0
#endif
