/* The formats are those of cgroups(7), proc(5), and the kernel's cgroup-v2 and sched-bwc pages. */
#include "base/quota.h"

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum { VERSION_1, VERSION_2 } version;

static size_t tighter(size_t a, size_t b)
{
    return a < b ? a : b;
}

static FILE *open_in(const char *folder, const char *name)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s", folder, name) >= (int)sizeof path)
        return NULL;
    return fopen(path, "re");
}

/* The number that is word `index` of a file, or 0 if that is "max", or not there. */
static long long read_number(const char *folder, const char *name, int index)
{
    FILE *file = open_in(folder, name);
    if (!file)
        return 0;
    char line[64];
    char *rest = fgets(line, sizeof line, file);
    (void)fclose(file);
    for (int i = 0; i < index; i++)
        strsep(&rest, " ");
    return rest ? strtoll(rest, NULL, 10) : 0;
}

/* A group may run for `time` in each `period`. Version 1 writes -1 for no limit. */
static size_t quota_of_group(version kind, const char *folder)
{
    const long long time = kind == VERSION_2 ? read_number(folder, "cpu.max", 0)
                                             : read_number(folder, "cpu.cfs_quota_us", 0);
    if (time <= 0)
        return SIZE_MAX;
    const long long period = kind == VERSION_2 ? read_number(folder, "cpu.max", 1)
                                               : read_number(folder, "cpu.cfs_period_us", 0);
    return period > 0 ? (size_t)((time - 1) / period + 1) : SIZE_MAX;
}

/* The quota of each ancestor binds too. A mount shows the groups from `root` down. */
static size_t quota_in_mount(version kind, const char *group, const char *root, const char *mount)
{
    const size_t hidden = strcmp(root, "/") == 0 ? 0 : strlen(root);
    if (strncmp(group, root, hidden) != 0)
        return SIZE_MAX;
    const char *below = group + hidden;
    const bool inside = (*below == '/' || *below == '\0') && strncmp(below, "/..", 3) != 0;
    char folder[PATH_MAX];
    if (!inside || snprintf(folder, sizeof folder, "%s%s", mount, below) >= (int)sizeof folder)
        return SIZE_MAX;
    size_t quota = SIZE_MAX;
    for (;;) {
        quota = tighter(quota, quota_of_group(kind, folder));
        char *last_slash = strrchr(folder + strlen(mount), '/');
        if (!last_slash)
            return quota;
        *last_slash = '\0';
    }
}

/* Whether "cpu" itself is in a list such as "rw,cpu,cpuacct". Uses the list up. */
static bool lists_cpu(char *list)
{
    while (list)
        if (strcmp(strsep(&list, ","), "cpu") == 0)
            return true;
    return false;
}

/* In mountinfo a space is \040, and a tab, a newline and a backslash are in octal too. */
static char *unescape(char *path)
{
    char *to = path;
    for (const char *from = path; *from; to++) {
        if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
            *to = (char)((from[1] - '0') * 64 + (from[2] - '0') * 8 + (from[3] - '0'));
            from += 4;
        } else {
            *to = *from++;
        }
    }
    *to = '\0';
    return path;
}

static char *word_after(char **rest, int skipped)
{
    for (int i = 0; i < skipped; i++)
        strsep(rest, " ");
    return strsep(rest, " \n");
}

/* A line of mountinfo is "id parent device root mount ... - type source options". */
static size_t quota_in_line(version kind, const char *group, char *line)
{
    char *ending = strstr(line, " - ");
    const char *type = word_after(&ending, 2);
    char *options = word_after(&ending, 1);
    char *root = word_after(&line, 3);
    char *mount = word_after(&line, 0);
    if (!mount || !options)
        return SIZE_MAX;
    const bool matches = kind == VERSION_2 ? strcmp(type, "cgroup2") == 0
                                           : strcmp(type, "cgroup") == 0 && lists_cpu(options);
    return matches ? quota_in_mount(kind, group, unescape(root), unescape(mount)) : SIZE_MAX;
}

static size_t quota_in_mounts(const char *process, version kind, const char *group)
{
    FILE *mounts = open_in(process, "mountinfo");
    if (!mounts)
        return SIZE_MAX;
    size_t quota = SIZE_MAX;
    char *line = NULL;
    size_t room = 0;
    while (getline(&line, &room, mounts) > 0)
        quota = tighter(quota, quota_in_line(kind, group, line));
    free(line);
    (void)fclose(mounts);
    return quota;
}

/* Each line of the file is "id:controllers:group", and version 2 lists no controllers. */
size_t vs_processor_quota(const char *process)
{
    FILE *groups = open_in(process, "cgroup");
    if (!groups)
        return SIZE_MAX;
    size_t quota = SIZE_MAX;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, groups)) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        const char *group = strsep(&rest, "\n");
        if (!group)
            continue;
        const version kind = *controllers == '\0' ? VERSION_2 : VERSION_1;
        if (kind == VERSION_2 || lists_cpu(controllers))
            quota = tighter(quota, quota_in_mounts(process, kind, group));
    }
    (void)fclose(groups);
    return quota;
}
