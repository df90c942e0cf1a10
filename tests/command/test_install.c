/* Installing, and the modulefiles in the real Lmod and Environment Modules. */
#include "support.h"

#include <stdlib.h>

#define MAKE "env -u MAKEFLAGS make -s -j2 CUDA_INCLUDE=\"$HEADERS\" "
/* From a copy of the build, since another LIBDIR links the command anew. */
#define INSTALL                                                                            \
    "mkdir -p b; cp -a $BUILD/{obj,*.h,*.so,gpufast*} b; " MAKE "-C $SOURCE BUILD=$PWD/b " \
    "install "
#define MAIN_JOB "--log summary -- static set:0 launch"

static void assert_main_job(struct result result)
{
    ck_assert_msg(strstr(result.out, "launch = 1"), "%.1500s", result.err);
    assert_has(result.err, "defer: applied");
    assert_lacks(result.err, "not beside the library");
}

static const char *const ORIGINS[] = {
    MAKE "-C $SOURCE BUILD=$PWD dist && tar xf gpufast-*.tar.gz && mv gpufast-*/ source",
    "git clone -q file://$SOURCE source",
};

TABLE_TEST(a_tarball_and_a_clone_install_and_run, ROWS(ORIGINS))
{
    SKIP_UNLESS(run("git -C $SOURCE rev-parse HEAD").status == 0, "this is no git checkout");
    assert_main_job(run("%s && " MAKE "-C source install PREFIX=$PWD/p CFLAGS=-O0 && rm -rf source "
                        "&& p/bin/gpufast run " MAIN_JOB,
                        ORIGINS[_i]));
}

TEST(a_staged_tree_runs_and_uninstalls_without_a_trace)
{
    setenv("PATHS", "PREFIX=/opt/x/ LIBDIR=lib64", 1);
    assert_main_job(run(INSTALL "DESTDIR=\"$PWD/a b\" $PATHS && cp -a 'a b/opt/x' moved && "
                                "moved/bin/gpufast run " MAIN_JOB));
    assert_has(run("PKG_CONFIG_PATH=moved/lib64/pkgconfig pkg-config --libs gpufast").out,
               "-L/opt/x/lib64 -lgpufast");
    assert_has(run("cat moved/share/systemd/user/*").out,
               "ExecStart=\"/opt/x/bin/gpufast\" keep\n");
    ck_assert_str_eq(
        run(MAKE "-C $SOURCE uninstall DESTDIR=\"$PWD/a b\" $PATHS && find 'a b' ! -type d && "
                 "echo gone")
            .out,
        "gone\n");
}

TEST(the_library_keeps_the_compilers_control_flow_note)
{
    SKIP_UNLESS(run("uname -m | grep x86_64").status == 0, "CET is for x86-64");
    /* One object without the note takes it from the library, and only the assembly could be one. */
    assert_has(run(MAKE "-C $SOURCE BUILD=$PWD CFLAGS=-fcf-protection "
                        "$PWD/obj/shim/interpose/arch/x86_64.S.o && readelf -n obj/shim/*/*/*.o")
                   .out,
               "IBT, SHSTK");
}

TEST(a_prefix_that_cannot_be_preloaded_is_refused)
{
    struct result result = run(INSTALL "PREFIX=\"$PWD/a:b\"; ls -d a*");
    assert_has(result.err, "LD_PRELOAD and modulefiles cannot hold");
    ck_assert_str_eq(result.out, "");
}

static const char *const MODULE_COMMANDS[] = {
    "/usr/share/lmod/lmod/libexec/lmod",
    "$(ls {/usr,$BUILD/tools/modules/usr}/lib/*/modulecmd.tcl 2>/dev/null | head -n 1)",
};

TABLE_TEST(the_module_loads_and_unloads, ROWS(MODULE_COMMANDS))
{
    SKIP_UNLESS(run("test -x \"%s\"", MODULE_COMMANDS[_i]).status == 0, "no such module system");
    setenv("ODD", "p&[exit]|é", 1);
    struct result result = run(
        INSTALL "PREFIX=\"$PWD/$ODD\" || exit; module() { eval \"$(%s bash \"$@\")\"; };"
                "cp -r \"$ODD/share/gpufast/modulefiles\" m; export MODULEPATH=$PWD/m "
                "LD_PRELOAD=libm.so.6 HOME=$PWD;"
                "PATH=$BUILD/sim:/usr/bin; state() { env | grep -E '^(PATH|MAN|LD_|PKG|GPUFAST)' | "
                "sort; }; state >before;"
                "module load gpufast; module whatis gpufast; module help gpufast;"
                "echo \"${LD_PRELOAD/\"$PWD\"}\"; export -n LD_PRELOAD;"
                "GPUFAST_LOG=1 LD_PRELOAD=libgpufast.so static set:0 launch; export LD_PRELOAD;"
                "module unload gpufast; state | diff before -",
        MODULE_COMMANDS[_i]);
    assert_has(result.out, "/p&[exit]|é/lib/libgpufast.so:libm.so.6\n");
    assert_main_job(result);
    assert_has(result.err, ": Makes CUDA programs start");
    assert_has(result.err, "man gpufast");
    ck_assert_msg(result.status == 0, "%s", result.out);
}

TEST(the_sites_file_turns_everything_off)
{
    const char *steps = "static select-all launch";
    struct result result = run("cp $BUILD/{*.so,gpufast*} .; touch gpufast.off; ./gpufast run "
                               "--early on --sync block --log debug --keep 9 -- %s",
                               steps);
    ck_assert_str_eq(result.err, "");
    ck_assert_str_eq(result.calls, run("%s", steps).calls);
    assert_has(run("./gpufast doctor static").out, "the site has switched the shim off");
}

TEST(the_man_pages_are_sound_and_name_every_option)
{
    struct result result = run(
        "for page in $SOURCE/packaging/*.[17].in; do MANWIDTH=200 man --warnings -l $page; done "
        ">pages; for c in run batch ab report tune keep doctor; do gpufast $c --help; done | "
        "grep -Eo -- '--[a-z][a-z-]*|GPUFAST[A-Z_]*' | sort -u | "
        "while read -r word; do grep -qw -- $word pages || echo $word; done");
    ck_assert_str_eq(result.out, "");
    ck_assert_str_eq(result.err, "");
}

TEST(bash_completes_subcommands_options_and_values)
{
    ck_assert_str_eq(run(". <(gpufast completions bash); try() { COMP_WORDS=(gpufast \"$@\");"
                         "COMP_CWORD=$#; _gpufast gpufast; echo ${COMPREPLY[*]}; };"
                         "try tu; try ab --export-j; try run --sync ad")
                         .out,
                     "tune\n--export-json\nadaptive\n");
}

TEST(zsh_completes_subcommands_options_and_values)
{
    struct result result =
        run("gpufast completions zsh >_gpufast; zsh -f -c 'zmodload zsh/zpty; zpty z zsh -f;"
            "zpty -w z \"fpath+=($PWD); autoload compinit; compinit -uD; gpufast() { print -r -- "
            "got:\\$@ }\";"
            "zpty -w z $'\\''gpufast bat\\t--lev\\tma\\t'\\''; zpty -w z exit; zpty -r z'");
    assert_has(result.out, "got:batch --level=max");
}
