/* The command's frame, run and doctor. */
#include "support.h"

#include <gpufast.h>
#include <unistd.h>

static const char *const BAD_USAGE[][2] = {
    {"", "Usage:"},
    {"fly", "no such subcommand: fly"},
    {"run", "no command given"},
    {"run --exit soon true", "takes auto, handoff, reset or driver, not 'soon'"},
    {"run --wings true", "--wings is not an option"},
    {"run --log", "--log needs a value"},
    {"ab -r 1 true", "from 2 to 100000"},
    {"ab -r 99999999999999999999 true", "from 2 to 100000"},
    {"ab --timeout soon true", "--timeout takes a time"},
    {"ab --variant fast true", "NAME=VALUE"},
    {"ab --variant 'A=$(touch x)' true", "NAME=VALUE"},
    {"ab --variant GPUFAST_EXTI=reset true", "no such setting: GPUFAST_EXTI"},
    {"ab --ignore '(' true", "--ignore '('"},
    {"ab --input absent true", "No such file"},
    {"ab --export-json absent/a.json true", "cannot write absent/a.json"},
    {"doctor one two", "one program"},
};

TABLE_TEST(bad_usage_gives_2_and_the_cause, ROWS(BAD_USAGE))
{
    struct result result = run("gpufast %s", BAD_USAGE[_i][0]);
    ck_assert_int_eq(result.status, 2);
    assert_has(result.err, BAD_USAGE[_i][1]);
}

TEST(every_subcommand_has_help)
{
    struct result result =
        run("for name in $(gpufast --help | awk '/^  /{print $1}'); do "
            "gpufast $name --help | grep \"^Usage: gpufast $name\" || exit; done");
    ck_assert_int_eq(result.status, 0);
    assert_has(result.out, "gpufast doctor");
    ck_assert_str_eq(run("gpufast --version").out, "gpufast " GPUFAST_VERSION "\n");
}

TEST(run_adds_the_library_and_the_settings)
{
    struct result result =
        run("LD_PRELOAD=libneighbour.so gpufast run --cards '0, 1' -- "
            "gpufast run sh -c 'echo ${LD_PRELOAD#$BUILD} $GPUFAST_CARDS; exit 9'");
    ck_assert_str_eq(result.out, "/libgpufast.so:libneighbour.so 0, 1\n");
    ck_assert_int_eq(result.status, 9);
    assert_has(run("ln -s $BUILD/gpufast link; ./link run --log on static set:0").err,
               "defer: applied");
}

TEST(run_fails_as_a_shell_would)
{
    ck_assert_int_eq(run("gpufast run no-such-program").status, 127);
    ck_assert_int_eq(run("touch plain; gpufast run ./plain").status, 126);
    assert_has(run("cp $BUILD/gpufast .; ./gpufast run true").err, "libgpufast.so is neither");
}

TEST(output_that_cannot_be_written_is_a_failure)
{
    struct result result = run("for words in --help doctor 'ab -r 2 true' 'ab --help'; do gpufast "
                               "$words >/dev/full; echo -n $?; done");
    ck_assert_str_eq(result.out, "1111");
    assert_has(result.err, "No space left");
}

TEST(doctor_knows_a_32_bit_program)
{
    assert_has(run("printf '\\177ELF\\1\\1' >old; gpufast doctor ./old").out,
               "it is a 32-bit program");
}

TEST(run_says_when_a_program_cannot_be_preloaded)
{
    struct result result =
        run("echo 'int main(){}' | cc -static -xc - -o fixed; gpufast run ./fixed");
    assert_has(result.err, "it is fully static");
    ck_assert_int_eq(result.status, 0);
    SKIP_UNLESS(getuid() == 0, "only root can give a file away");
    assert_has(run("cp /bin/true other; chown 1 other; chmod u+s other; gpufast run ./other").err,
               "it is setuid");
}

static const char *const PROGRAMS[][2] = {
    {"static", ".runtime == \"static\" and .mechanisms.defer.applies"},
    {"shared", ".runtime == \"shared\" and .mechanisms.defer.applies"},
    {"stripped",
     ".runtime == \"stripped\" and (.mechanisms.defer.detail | test(\"GPUFAST_CARDS\"))"},
    {"odd-prologue", ".runtime == \"static\" and (.mechanisms.defer.applies | not)"},
    {"linked", ".runtime == \"none\" and .links_driver"},
    {"ldd", ".runtime == \"none\" and .interpreter != null"},
    {"static --defer shared", ".mechanisms.defer.applies | not"},
};

TABLE_TEST(doctor_knows_a_programs_runtime, ROWS(PROGRAMS))
{
    ck_assert_int_eq(run("gpufast doctor %s --json | jq .program >a.json", PROGRAMS[_i][0]).status,
                     0);
    assert_json("a.json", PROGRAMS[_i][1]);
}

static const struct {
    const char *line;
    int status;
    const char *said;
} FINDINGS[] = {
    {"SIM_CARDS=2 SIM_EXCLUSIVE=2 gpufast doctor", 0, "Simulated card 1, compute mode exclusive"},
    {"SIM_FAULT=cuInit:100 gpufast doctor", 0, "no GPU is visible"},
    {"SIM_FAULT=cuInit:803 gpufast doctor", 1, "cuInit gives 803"},
    {"GPUFAST_EXTI=reset gpufast doctor", 0, "did you mean GPUFAST_EXIT?"},
    {"gpufast_log=1 gpufast doctor", 0, "did you mean GPUFAST_LOG?"},
    {"GPUFAST_EXIT=soon gpufast doctor", 1, "fault: GPUFAST_EXIT takes"},
    {"LD_PRELOAD=libneighbour.so:$SHIM gpufast doctor", 0, "other preloads  libneighbour.so\n"},
    {"gpufast doctor ./absent", 1, "no such program"},
};

TABLE_TEST(doctor_fails_for_a_real_fault_only, ROWS(FINDINGS))
{
    struct result result = run("%s", FINDINGS[_i].line);
    assert_has(result.out, FINDINGS[_i].said);
    ck_assert_int_eq(result.status, FINDINGS[_i].status);
}

TEST(doctor_works_without_a_driver)
{
    ck_assert_int_eq(run("LD_LIBRARY_PATH= gpufast doctor --json >a.json").status, 0);
    assert_json("a.json", ".gpu.cards | type == \"array\"");
}
