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

TEST(a_record_names_the_user_the_script_the_level_and_the_saving)
{
    run("printf '#!/usr/bin/env python3\\nimport ctypes, time; "
        "ctypes.CDLL(\"libcudart.so.13\").cudaSetDevice(0); time.sleep(0.3)' >suite;"
        "chmod +x suite; LOGNAME=ada SIM_CONTEXT_MS=50 GPUFAST_LEVEL=fast "
        "GPUFAST_REPORT=new/folder " SHIM "./suite secret; cat new/folder/* >a.json");
    assert_json("a.json", ".script == \"suite\" and .user == \"ada\" and .level == \"fast\" and "
                          ".saved_us.measured >= 40000");
    assert_lacks(read_file("a.json", NULL), "secret");
}

TEST(a_folder_that_cannot_be_written_is_named)
{
    assert_has(run("GPUFAST_REPORT=/dev/null/x " LOGGED "static count").err,
               "cannot be written in /dev/null/x: Not a directory");
    assert_has(run("gpufast doctor --report /dev/null/x").out,
               "GPUFAST_REPORT: /dev/null/x cannot be written");
}

TEST(the_command_sums_up_and_gives_the_true_cause)
{
    run("export SIM_CONTEXT_MS=60 GPUFAST_EXIT=auto " REPORTED
        "; LOGNAME=ada static set:0 sleep:200 launch; LOGNAME=ada static set:0 sleep:200 launch;"
        "SLURM_JOB_ID=9 LOGNAME=bo stripped set:0 launch; SIM_CONTEXT_MS=1 shared launch "
        "sleep:900");
    const char *out = run("gpufast report reports").out;
    assert_has(out, "4 GPU processes ran for ");
    assert_has(out, "Slurm would wait for the helper\n      try: run the sweep or the job script "
                    "under gpufast batch");
    assert_has(out, "the program is stripped; GPUFAST_CARDS starts its contexts early\n      try: "
                    "set GPUFAST_LEVEL=fast");
    assert_has(out, "  shared\n    its runs are long");
    assert_lacks(strstr(out, "Gained little"), "static");
    run("gpufast report --by user reports --json >a.json");
    assert_json(
        "a.json",
        ".rows[0] | .name == \"ada\" and .processes == 2 and .saved_measured_seconds > 0.08");
    assert_has(run("gpufast report --by job --csv reports").out, "\n\"9\",1,0,");
}

/* The file was written by release 0.1.0: by a program with work to overlap, and by a stripped one.
 */
#define OLD_RECORDS "$SOURCE/tests/fixtures/format-1.jsonl"

TEST(it_reads_the_released_format_and_counts_what_is_damaged)
{
    run("mkdir -p r/deep; (printf '\\xef\\xbb\\xbf'; sed 's/$/\\r/' " OLD_RECORDS
        "; echo; head -c 99 " OLD_RECORDS "; echo; echo '{\"format\":2}';"
        "echo '[1]'; head -c 9999999 /dev/zero) >r/deep/a.jsonl; echo notes >r/README; gpufast "
        "report r --json >a.json");
    assert_json("a.json", ".total.processes == 2 and .total.without_estimate == 2 and "
                          ".total.saved_measured_seconds > 0.1");
    assert_json("a.json", ".skipped == {damaged: 3, newer: 1, unreadable: 0}");
    assert_json(
        "a.json",
        "any(.gained_little[]; .program == \"stripped\" and (.cause | test(\"is stripped\")))");
    assert_has(run("gpufast report r").err, "damaged lines 3");
}

TEST(since_takes_a_date_or_an_age)
{
    run("jq -c '.time = (now - 7200 | floor)' " OLD_RECORDS " >a.jsonl");
    ck_assert_str_eq(run("for since in 1h 3h 2001-02-03 '2999-01-01 08:00'; do gpufast report "
                         "--since \"$since\" --json a.jsonl | jq .total.processes; done")
                         .out,
                     "0\n2\n2\n0\n");
    ck_assert_int_eq(run("gpufast report --since 2026-02-30 a.jsonl").status, 2);
    assert_has(run("gpufast report absent").err, "cannot read absent");
}

TEST(names_stay_text)
{
    run("jq -c '.program = \"=a\\\",\\u001b[2J\\u009b\"' " OLD_RECORDS " >a.jsonl");
    assert_has(run("gpufast report a.jsonl").out, "  =a\",?[2J??\n");
    assert_has(run("gpufast report --csv a.jsonl").out, "\n\"'=a\"\",?[2J");
}

TEST(many_records_and_jobs_need_no_more_memory)
{
    struct result result = run("head -n 1 " OLD_RECORDS
                               " | awk '{ sub(/\"job\":[^,]*/, \"\\\"job\\\":\\\"%%d\\\"\"); for "
                               "(i = 0; i < 100000; i++) printf $0 \"\\n\", i }' >a.jsonl;"
                               "ulimit -v 40000; TERM=xterm script -qec 'gpufast report --by job "
                               "--csv a.jsonl >table' /dev/null; grep others table");
    assert_has(result.out, "] 500/1000");
    assert_has(result.out, "\"(others)\",80000,");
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
