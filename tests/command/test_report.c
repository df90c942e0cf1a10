#include "support.h"

#define REPORTED "GPUFAST_REPORT=reports " SHIM

TEST(a_gpu_process_leaves_one_line)
{
    struct result result =
        run("SECRET=hush PBS_JOBID=7.a PMI_RANK=3 SIM_CARDS=2 SIM_INIT_MS=5 " REPORTED
            "static set:1 cd:/ sh:true fork:count launch putenv:A=hush >/dev/null;"
            "cat reports/*.jsonl | tee a.json");
    ck_assert_int_eq(occurrences(result.out, "\n"), 1);
    assert_lacks(result.out, "hush");
    assert_json("a.json", ".format == 1 and .program == \"static\" and .job == \"7.a\" and "
                          ".rank == 3 and .pid > 0 and .driver == 13000 and .host != \"\"");
    assert_json("a.json", ".phases_us.driver_start >= 5000 and [.cards[].card] == [1]");
    assert_json("a.json", ".mechanisms | .defer.applied and all(.reason != null)");
}

TEST(a_process_without_a_gpu_writes_nothing)
{
    ck_assert_int_ne(run(REPORTED "prober; ls reports").status, 0);
}

TEST(a_strange_name_stays_text)
{
    run("name=$'a\"\\\\\\n\\xffé'; cp $BUILD/sim/static \"$name\"; " REPORTED "\"./$name\" count;"
        "iconv -f utf8 -t utf8 reports/* >a.json");
    assert_json("a.json", ".program == \"a\\\"\\\\\\n\\ufffdé\"");
}

TEST(a_thousand_processes_at_once_lose_no_line)
{
    run("for i in {1..1000}; do SIM_LOG= PMI_RANK=$i " REPORTED
        "static count sleep:500 & done; wait;"
        "cat reports/* | jq -s . >a.json");
    assert_json("a.json", "[.[].rank] | sort == [range(1; 1001)]");
}

static const char *const BAD_FOLDERS[] = {"GPUFAST_REPORT=/proc/absent", "GPUFAST_REPORT=/dev/null",
                                          "GPUFAST_REPORT=/sys",
                                          "ulimit -f 0; SIM_LOG= GPUFAST_REPORT=."};

TABLE_TEST(a_folder_that_takes_no_line_does_no_harm, ROWS(BAD_FOLDERS))
{
    struct result result =
        run("(%s " SHIM "static launch exit:6; echo $?) 2>&1 | cat", BAD_FOLDERS[_i]);
    ck_assert_str_eq(result.out, "launch = 1\n6\n");
}

TEST(a_full_disk_gets_no_half_line)
{
    const char *private = "mkdir -p reports; unshare --map-root-user --mount sh -c "
                          "'mount -t tmpfs -o size=4k none reports && %s'";
    SKIP_UNLESS(run(private, "true").status == 0, "no mount namespaces");
    struct result result =
        run(private, "echo >reports/filler && " REPORTED "static launch && ls reports");
    ck_assert_str_eq(result.out, "launch = 1\nfiller\n");
}
