#include "support.h"

#include "common/system/limits.h"
#include "common/system/records.h"

static const char *const FILES[][2] = {
    {"in2", "0::/a/b\n"},
    {"2/a/b/cpu.max", "max 100\n"},
    {"2/a/cpu.max", "250 100\n"},
    {"2/a/b/memory.max", "max\n"},
    {"2/a/memory.max", "900\n"},
    {"2/a/memory.current", "500\n"},
    {"2/a/memory.stat", "anon 1\ninactive_file 200\n"},
    {"in1", "3:cpuset:/x\n2:cpu,cpuacct:/a\n1:memory:/a\n0::/\n"},
    {"1/cpu/a/cpu.cfs_quota_us", "400\n"},
    {"1/cpu/a/cpu.cfs_period_us", "100\n"},
    {"1/cpu/cpu.cfs_quota_us", "-1\n"},
    {"1/memory/a/memory.limit_in_bytes", "700\n"},
    {"1/memory/a/memory.usage_in_bytes", "800\n"},
};

TEST(the_tightest_cgroup_above_the_process_counts)
{
    for (int i = 0; i < ROWS(FILES); i++) {
        folders_make_for(strdupa(FILES[i][0]), 0700);
        ck_assert(file_create(FILES[i][0], 0600, FILES[i][1], strlen(FILES[i][1])));
    }
    ck_assert_uint_eq(cgroup_processors("in2", "2"), 2);
    ck_assert_uint_eq(cgroup_memory_left("in2", "2"), 600);
    ck_assert_uint_eq(cgroup_processors("in1", "1"), 4);
    ck_assert_uint_eq(cgroup_memory_left("in1", "1"), 0);
    ck_assert_uint_eq(cgroup_memory_left("absent", "2"), UINT64_MAX);
}
