/* The size of the budget: NVCUDA_PINNED_LIMIT, and cgroups on fixture trees. */

#include <fpu_control.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "unit.h"
#include "unix/pinned/budget.h"

#define RAM (128 * GIB)
#define V1_MOUNTS "cgroup /cg/cpu cgroup rw,cpu 0 0\ncgroup /cg/memory cgroup rw,nosuid,memory 0 0\n"
#define V2_MOUNTS "proc /proc proc rw 0 0\ncgroup2 /cg cgroup2 rw 0 0\n"

static const struct
{
    const char *text;
    uint64_t bytes;
} good_settings[] = {
    {"4G", 4 * GIB},
    {"512m", 512 * MIB},
    {"1.5GiB", 1536 * MIB},
    {"2 gb", 2 * GIB},
    {".5T", 512 * GIB},
    {"64K", 65536},
    {"4096", 4096},
    {"10b", 10},
    {"0", 0},
    {"25%", 32 * GIB},
    {"12.5 %", 16 * GIB},
    {"100%", RAM},
    {"NONE", NO_BUDGET},
    {"9007199254740993", 9007199254740993},
    {"0.1K", 102},
};

static const char *const bad_settings[] = {"",     "G",   "-1G", "1,5G", "1.2.3G",    "4X",    "4Gbit",
                                           "101%", "1e9", "inf", "0x10", "99999999T", "4G 4G", "no"};

START_TEST(a_good_setting_gives_its_size)
{
    fpu_control_t as_on_windows = (_FPU_DEFAULT & ~_FPU_EXTENDED) | _FPU_DOUBLE;
    uint64_t bytes = 1;

    _FPU_SETCW(as_on_windows);
    ck_assert(parse_budget(good_settings[_i].text, RAM, &bytes));
    ck_assert_uint_eq(bytes, good_settings[_i].bytes);
}
END_TEST

START_TEST(a_bad_setting_leaves_the_default)
{
    uint64_t bytes = 1;

    ck_assert(!parse_budget(bad_settings[_i], RAM, &bytes) && bytes == 1);
}
END_TEST

static const struct
{
    const char *mounts, *membership, *files[3][2];
    uint64_t bytes;
    const char *owner;
} trees[] = {
    {V2_MOUNTS, "0::/job/step\n", {{"cg/job/step/memory.max", "max\n"}}, RAM, NULL},
    {V2_MOUNTS,
     "0::/job/step\n",
     {{"cg/job/step/memory.max", "1048576\n"}, {"cg/job/memory.max", "2097152\n"}},
     MIB,
     "cg/job/step"},
    {V2_MOUNTS,
     "0::/job/step\n",
     {{"cg/job/step/memory.max", "max\n"}, {"cg/job/memory.max", "2097152\n"}},
     2 * MIB,
     "cg/job"},
    {V2_MOUNTS,
     "0::/job/step\n",
     {{"cg/job/step/memory.max", "2097152\n"}, {"cg/job/memory.max", "2097152\n"}},
     2 * MIB,
     "cg/job"},
    {V2_MOUNTS,
     "0::/job\n",
     {{"cg/job/memory.max", "999999999999\n"}, {"cg/other/memory.max", "4096\n"}},
     RAM,
     NULL},
    {V2_MOUNTS, "0::/\n", {{"cg/memory.max", "1048576\n"}}, MIB, "cg"},
    {"none /c\\040g cgroup2 rw 0 0\n",
     "0::/a:b c\n",
     {{"c g/a:b c/memory.max", "1048576\n"}},
     MIB,
     "c g/a:b c"},
    {V1_MOUNTS,
     "3:cpu:/x\n4:memory:/slurm/job/step\n",
     {{"cg/memory/slurm/job/step/memory.limit_in_bytes", "9223372036854771712\n"},
      {"cg/memory/slurm/job/memory.limit_in_bytes", "1048576\n"},
      {"cg/cpu/x/memory.limit_in_bytes", "4096\n"}},
     MIB,
     "cg/memory/slurm/job"},
    {V1_MOUNTS,
     "4:memory:/docker/id/inner\n",
     {{"cg/memory/inner/memory.limit_in_bytes", "1048576\n"}},
     MIB,
     "cg/memory/inner"},
    {V1_MOUNTS,
     "4:memory:/docker/id\n",
     {{"cg/memory/memory.limit_in_bytes", "1048576\n"}},
     MIB,
     "cg/memory"},
    {V1_MOUNTS "none /cg/unified cgroup2 rw 0 0\n",
     "4:memory:/job\n0::/job\n",
     {{"cg/memory/job/memory.limit_in_bytes", "1048576\n"}, {"cg/unified/job/cgroup.procs", ""}},
     MIB,
     "cg/memory/job"},
    {V2_MOUNTS,
     "0::/job/step\n",
     {{"cg/job/step/memory.max", "2097152\n"},
      {"cg/job/step/memory.high", "max\n"},
      {"cg/job/memory.high", "1048576\n"}},
     MIB,
     "cg/job"},
    {V2_MOUNTS,
     "0::/job\n",
     {{"cg/job/memory.max", "1048576\n"}, {"cg/job/memory.high", "2097152\n"}},
     MIB,
     "cg/job"},
    {V1_MOUNTS,
     "4:memory:/docker/id\n",
     {{"cg/memory/memory.limit_in_bytes", "9223372036854771712\n"},
      {"cg/memory/memory.stat",
       "cache 4096\nhierarchical_memsw_limit 8192\nhierarchical_memory_limit 1048576\n"}},
     MIB,
     "cg/memory"},
    {"", "damaged\n", {{NULL}}, RAM, NULL},
};

static void put_file(const char *name, const char *text)
{
    char path[512];
    FILE *file;

    snprintf(path, sizeof(path), "%s/%s", scratch, name);
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/')
    {
        *slash = 0;
        mkdir(path, 0700);
    }
    file = fopen(path, "w");
    ck_assert(file && fputs(text, file) >= 0 && !fclose(file));
}

START_TEST(the_tightest_cgroup_sets_the_limit_and_the_group)
{
    struct memory_limit limit;
    struct stat owner = {0};
    char path[512];

    put_file("proc/self/mounts", trees[_i].mounts);
    put_file("proc/self/cgroup", trees[_i].membership);
    for (size_t i = 0; i < 3 && trees[_i].files[i][0]; i++)
        put_file(trees[_i].files[i][0], trees[_i].files[i][1]);
    if (trees[_i].owner)
    {
        snprintf(path, sizeof(path), "%s/%s", scratch, trees[_i].owner);
        ck_assert(!stat(path, &owner));
    }
    limit = find_memory_limit(scratch, RAM);
    ck_assert_uint_eq(limit.bytes, trees[_i].bytes);
    ck_assert_uint_eq(limit.group, owner.st_ino);
}
END_TEST

START_TEST(with_no_proc_the_limit_is_ram)
{
    ck_assert_uint_eq(find_memory_limit(scratch, RAM).bytes, RAM);
}
END_TEST

void add_limit_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_good_setting_gives_its_size, 0, ARRAY_SIZE(good_settings));
    tcase_add_loop_test(tests, a_bad_setting_leaves_the_default, 0, ARRAY_SIZE(bad_settings));
    tcase_add_loop_test(tests, the_tightest_cgroup_sets_the_limit_and_the_group, 0, ARRAY_SIZE(trees));
    tcase_add_test(tests, with_no_proc_the_limit_is_ram);
}
