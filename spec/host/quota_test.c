/* CPU quotas, read from mocks of the kernel's files. Each test works in a folder of its own, which
 * stands for /proc/self and holds the mounts too. */
#include <ftw.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/quota.h"
#include "harness.h"

#define ROOT_MOUNT "21 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw\n"

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void make_folder(const char *path)
{
    CHECK(mkdir(path, 0700) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

static void in_new_folder(void (*check)(void))
{
    char folder[] = "/tmp/varsel-quota-XXXXXX";
    CHECK(mkdtemp(folder) && chdir(folder) == 0);
    check();
    /* NOLINTNEXTLINE(concurrency-mt-unsafe): one thread */
    CHECK(nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
}

static size_t quota(void)
{
    return vs_processor_quota(".");
}

static void check_version_2(void)
{
    CHECK(quota() == SIZE_MAX);
    make_folder("all groups");
    make_folder("all groups/pod");
    make_folder("all groups/pod/a:job");
    write_file("mountinfo", ROOT_MOUNT "30 21 0:26 / all\\040groups rw shared:4 master:2 - "
                                       "cgroup2 cgroup2 rw,nsdelegate\n");
    write_file("cgroup", "0::/pod/a:job\n");
    write_file("all groups/pod/a:job/cpu.max", "max 100000\n");
    CHECK(quota() == SIZE_MAX);
    write_file("all groups/pod/a:job/cpu.max", "400000 100000\n");
    CHECK(quota() == 4);
    write_file("all groups/pod/cpu.max", "125000 50000\n");
    CHECK(quota() == 3);

    /* In a namespace of its own, a container's group is the root. */
    write_file("all groups/cpu.max", "20000 100000\n");
    write_file("cgroup", "0::/\n");
    CHECK(quota() == 1);
    write_file("cgroup", "0::/../elsewhere\n");
    CHECK(quota() == SIZE_MAX);
}

/* A container sees its group's full name, but has only that group mounted. */
static void check_version_1(void)
{
    make_folder("cpu");
    make_folder("cpuset");
    write_file("mountinfo",
               ROOT_MOUNT "31 21 0:27 /docker/1f cpuset ro - cgroup cgroup rw,cpuset\n"
                          "32 21 0:28 /docker/1f cpu ro - cgroup cgroup rw,cpuacct,cpu\n"
                          "33 21 0:29 / unified ro - cgroup2 cgroup2 rw\n");
    write_file("cgroup", "5:cpuset:/docker/1f\n4:cpuacct,cpu:/docker/1f\n0::/\n");
    write_file("cpuset/cpu.cfs_quota_us", "1000\n");
    write_file("cpuset/cpu.cfs_period_us", "100000\n");
    write_file("cpu/cpu.cfs_quota_us", "-1\n");
    write_file("cpu/cpu.cfs_period_us", "100000\n");
    CHECK(quota() == SIZE_MAX);
    write_file("cpu/cpu.cfs_quota_us", "150000\n");
    CHECK(quota() == 2);
    write_file("cgroup", "4:cpuacct,cpu:/docker/1f2\n");
    CHECK(quota() == SIZE_MAX);
}

static void check_damaged_files(void)
{
    make_folder("groups");
    write_file("cgroup", "\nnonsense\n3:cpu\n0::/\n");
    write_file("mountinfo", "\n1 2\n - \n1 2 3 / groups - cgroup2\n1 2 3 / groups - cgroup2 x rw");
    const char *const damaged[] = {"", "100000", "100000 0", "0 100000", "many words"};
    for (size_t i = 0; i < sizeof damaged / sizeof *damaged; i++) {
        write_file("groups/cpu.max", damaged[i]);
        CHECK(quota() == SIZE_MAX);
    }
    write_file("groups/cpu.max", "200000 100000");
    CHECK(quota() == 2);
}

static void version_2(void)
{
    in_new_folder(check_version_2);
}

static void version_1(void)
{
    in_new_folder(check_version_1);
}

static void damaged_files(void)
{
    in_new_folder(check_damaged_files);
}

const test QUOTA_TESTS[] = {
    {"the quota under cgroup v2 is the tightest of a group and its ancestors", version_2},
    {"the quota under cgroup v1 is the cpu controller's", version_1},
    {"a quota that cannot be read is none", damaged_files},
    {NULL, NULL},
};
