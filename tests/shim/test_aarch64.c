/* The aarch64 build, under qemu-user. That cannot start the helper, so no exit is handed off. */
#include "support.h"

#include <stdlib.h>

#define QEMU "qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH=$BUILD/aarch64/sim "
#define EMULATED QEMU "-E LD_PRELOAD=$BUILD/aarch64/libgpufast.so $BUILD/aarch64/sim/"
#define NEEDS_QEMU()                                                                       \
    SKIP_UNLESS(run("type qemu-aarch64 && test -e $BUILD/aarch64/sim/shared").status == 0, \
                "there is no cross compiler or qemu-user")

TABLE_TEST(listed_scenarios_agree_on_aarch64, 2)
{
    NEEDS_QEMU();
    char *list = run("grep '^[a-z]' $SOURCE/tests/scenarios.txt").out;
    setenv("SIM_CONTEXT_MS", "10", 1);
    setenv("SIM_CARDS", "2", 1);
    for (const char *steps = strtok(list, "\n"); steps; steps = strtok(NULL, "\n")) {
        const char *program = _i ? "static" : "shared";
        struct result stock = run(QEMU "$BUILD/aarch64/sim/%s %s", program, steps);
        struct result shimmed =
            run("GPUFAST_EXIT=%s " EMULATED "%s %s", _i ? "reset" : "auto", program, steps);
        assert_alike(steps, stock, shimmed);
    }
}

TEST(a_shared_runtime_is_deferred_on_aarch64)
{
    NEEDS_QEMU();
    assert_has(
        run("SIM_HOLD=1 SIM_CARDS=2 " EMULATED "shared select-all under-way:2 let-go launch").out,
        "under-way:2 = 1\nlet-go = 0\nlaunch = 1");
}

TEST(dlsym_sees_its_true_caller_on_aarch64)
{
    NEEDS_QEMU();
    const char *out = run(EMULATED "prober").out;
    assert_has(out, "neighbour 111\n");
    ck_assert_str_eq(out, run(QEMU "$BUILD/aarch64/sim/prober").out);
}

/* A launch's stream is its ninth argument, the first on the stack. */
TEST(the_gate_finds_the_stacks_arguments_on_aarch64)
{
    NEEDS_QEMU();
    run("GPUFAST_REPORT=r " EMULATED "shared streams:5; cp r/* a.json");
    assert_json("a.json", ".usage.streams == 5");
    assert_lacks(run("GPUFAST_SYNC=adaptive " EMULATED "shared start:0 wait copy:async").calls,
                 "spun");
}
