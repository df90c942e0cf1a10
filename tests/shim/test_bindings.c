/* The loader binds as it would without the shim, and only what leads into the driver is gated. */
#include "support.h"

#include <stdio.h>
#include <stdlib.h>

#define LIBRARY "-O2 -shared -fPIC "

TEST(the_library_exports_no_name_of_cuda_or_opencl)
{
    const char *names = run("nm -D --defined-only $SHIM").out;
    assert_has(names, " dlsym\n");
    assert_lacks(names, " cu");
    assert_lacks(names, " clF");
}

/* With the driver loaded too, so that the slots are looked at. */
TABLE_TEST(a_librarys_own_names_are_untouched, 2)
{
    compile(LIBRARY "-o libown.so",
            "int (*cuCtxSynchronize)(); int cuMemFree_v2() { return 8; }"
            "int clFinish() { return 1; } int cudaSetDevice() { return 2; }");
    compile(_i ? "-fPIC -o app -lown -Wl,--no-as-needed -l:libcuda.so.1" : "-fPIC -o app -lown",
            "extern int (*cuCtxSynchronize)(); int cuMemFree_v2(), clWaitForEvents() "
            "__attribute__((weak));"
            "int main() { cuCtxSynchronize = cuMemFree_v2;"
            "printf(\"%d %d %d %d\", cuCtxSynchronize(), clFinish(), cudaSetDevice(), "
            "!clWaitForEvents); }");
    ck_assert_str_eq(same("GPUFAST_SYNC=block", "./app").out, "8 1 2 1");
}

TEST(a_tail_call_reaches_a_runtime_with_a_private_name)
{
    run("cc -w -shared -fPIC -I\"$HEADERS\" $SOURCE/tests/fixtures/runtime.c -o libcudart-ab.so "
        "-Wl,-Bsymbolic");
    compile(LIBRARY "-o libtail.so -lcudart-ab", "int plugin_use() { return cudaSetDevice(0); }");
    struct result result = same("GPUFAST_LOG=1", "host ./libtail.so");
    ck_assert_str_eq(result.out, "= 0\n");
    assert_has(result.err, "defer: applied");
}

static const char *const LINKINGS[] = {
    "-Wl,-z,lazy", "-Wl,-z,now,-z,relro",   "-fno-plt",
    "-DTABLE",     "-Wl,--hash-style=sysv", "-no-pie -fno-pic -DTABLE"};

/* The simulated driver reports a call that meets a half-made context. */
TABLE_TEST(a_function_newer_than_the_headers_is_gated, ROWS(LINKINGS))
{
    char arguments[128];
    snprintf(arguments, sizeof arguments, "%s -o app -l:libcuda.so.1 -l:libcudart.so.13",
             LINKINGS[_i]);
    compile(arguments,
            "int cuFromTheFuture();\n#ifdef TABLE\nint (*volatile table)() = cuFromTheFuture;\n"
            "#define cuFromTheFuture table\n#endif\n"
            "int main() { cudaSetDevice(0); usleep(9000); printf(\"%d\", cuFromTheFuture()); }");
    struct result result = same("SIM_CONTEXT_MS=100 GPUFAST_LOG=1", "./app");
    ck_assert_str_eq(result.out, "0");
    assert_has(result.err, "defer: applied");
}

TEST(rewritten_pages_are_read_only_again)
{
    compile("-Wl,-z,now,-z,relro -o app -l:libcuda.so.1",
            "int main() { cuInit(0); system(\"grep /app /proc/$PPID/maps | cut -d' ' -f2\"); }");
    assert_has(same("", "./app").out, "r--p\nrw-p\n");
}

TEST(a_lazy_stub_library_keeps_deferral_and_the_hand_off)
{
    NEEDS_HANDOFF();
    compile(LIBRARY "-o libstub.so",
            "#include <dlfcn.h>\nint cuFromTheFuture() { return ((int (*)())dlsym("
            "dlopen(\"libcuda.so.1\", RTLD_LAZY | RTLD_GLOBAL), __func__))(); }");
    compile("-o app -lstub -l:libcudart.so.13",
            "int main() { cudaSetDevice(0); return cuFromTheFuture(); }");
    struct result result = same("SIM_CONTEXT_MS=50 GPUFAST_LOG=1", "./app");
    ck_assert_int_eq(result.status, 0);
    assert_has(result.err, "exit: applied");
}

static const char *const SEARCHES[][2] = {{"RTLD_DEFAULT", "defer: applied"},
                                          {"RTLD_NEXT", "exit: skipped: a library searched"}};

TABLE_TEST(a_search_in_a_private_library_meets_a_whole_context, ROWS(SEARCHES))
{
    setenv("HANDLE", SEARCHES[_i][0], 1);
    compile(LIBRARY "-DHANDLE=$HANDLE -o libsearch.so -Wl,--no-as-needed -l:libcuda.so.1",
            "#include <dlfcn.h>\nint plugin_use() { return ((int (*)())dlsym(HANDLE, "
            "\"cuFromTheFuture\"))(); }");
    struct result result =
        same("SIM_CONTEXT_MS=100 GPUFAST_LOG=1", "static open:./libsearch.so set:0 sleep:9 plugin");
    assert_has(result.out, "plugin = 0");
    assert_has(result.err, SEARCHES[_i][1]);
}

TEST(a_library_that_was_loaded_unseen_gets_the_cautious_exit)
{
    compile(LIBRARY "-nostartfiles -o libbare.so -l:libcuda.so.1",
            "int plugin_use() { return cuFromTheFuture(); }");
    struct result result =
        same("SIM_CONTEXT_MS=100 GPUFAST_LOG=1", "static count open:./libbare.so set:0 plugin");
    assert_has(result.out, "plugin = 0");
    assert_has(result.err, "exit: skipped: a library could call the driver");
}

TEST(a_driver_that_is_closed_and_opened_again_works)
{
    assert_has(
        same("",
             "static open:libplugin.so close open:libneighbour.so set:0 open:libplugin.so plugin")
            .out,
        "plugin = 0");
}

TEST(with_cupti_loaded_no_call_is_refused)
{
    compile(LIBRARY "-o libcupti.so.13", "");
    assert_has(same("GPUFAST_LOG=1", "static open:./libcupti.so.13 set:0").err,
               "defer: skipped: CUPTI");
}
