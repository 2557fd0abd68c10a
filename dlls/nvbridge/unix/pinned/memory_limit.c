/* Finds this process's cgroups, v1 and v2, and how much memory they allow. nvcuda-setup.so shares it. */

#include <limits.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "budget.h"

static bool is_folder(const char *path, uint64_t *inode)
{
    struct stat status;

    if (stat(path, &status) || !S_ISDIR(status.st_mode)) return false;
    *inode = status.st_ino;
    return true;
}

/* Reads the number on the line that starts with the key. UINT64_MAX for "max", or for no such line. */
static uint64_t read_number(const char *folder, const char *file_name, const char *key)
{
    char path[2 * PATH_MAX], line[128], *end;
    uint64_t bytes = UINT64_MAX;
    FILE *file;

    snprintf(path, sizeof(path), "%s/%s", folder, file_name);
    if (!(file = fopen(path, "re"))) return bytes;
    while (fgets(line, sizeof(line), file))
    {
        if (strncmp(line, key, strlen(key)) != 0) continue;
        bytes = strtoull(line + strlen(key), &end, 10);
        if (end == line + strlen(key)) bytes = UINT64_MAX;
        break;
    }
    fclose(file);
    return bytes;
}

/* Pinned memory cannot be reclaimed, so above memory.high a process would be throttled for ever.
 * The hierarchical limit covers the ancestors that a container does not see. */
static uint64_t read_limit(const char *folder, bool is_v2)
{
    uint64_t own = read_number(folder, is_v2 ? "memory.max" : "memory.limit_in_bytes", "");
    uint64_t other = is_v2 ? read_number(folder, "memory.high", "")
                           : read_number(folder, "memory.stat", "hierarchical_memory_limit ");

    return own < other ? own : other;
}

static void visit_ancestors(const char *mount, const char *cgroup, bool is_v2, cgroup_visitor visit,
                            void *context)
{
    char folder[PATH_MAX + 1], *slash;
    uint64_t inode;

    /* A container mounts only its own part of the tree, so leading names may be missing. */
    while (snprintf(folder, sizeof(folder), "%s%s", mount, cgroup) > PATH_MAX || !is_folder(folder, &inode))
    {
        if (!*cgroup) return;
        cgroup = strchrnul(cgroup + 1, '/');
    }
    for (;; *slash = 0)
    {
        visit(folder, read_limit(folder, is_v2), context);
        if (!(slash = strrchr(folder + strlen(mount), '/'))) return;
    }
}

static FILE *open_proc(const char *root, const char *name)
{
    char path[PATH_MAX];

    snprintf(path, sizeof(path), "%s/proc/self/%s", root, name);
    return fopen(path, "re");
}

/* The controller is NULL for v2. */
static void visit_mounts(const char *root, const char *cgroup, const char *controller, cgroup_visitor visit,
                         void *context)
{
    char strings[2 * PATH_MAX], mount[PATH_MAX];
    FILE *mounts = open_proc(root, "mounts");
    struct mntent entry;

    if (!mounts) return;
    while (getmntent_r(mounts, &entry, strings, sizeof(strings)))
    {
        if (strcmp(entry.mnt_type, controller ? "cgroup" : "cgroup2") != 0 ||
            (controller && !hasmntopt(&entry, controller)))
            continue;
        snprintf(mount, sizeof(mount), "%s%s", root, entry.mnt_dir);
        visit_ancestors(mount, cgroup, !controller, visit, context);
    }
    fclose(mounts);
}

void visit_cgroups(const char *root, const char *controller, cgroup_visitor visit, void *context)
{
    FILE *memberships = open_proc(root, "cgroup");
    char line[PATH_MAX + 64];

    if (!memberships) return;
    /* Each line reads ID:CONTROLLERS:PATH, with no controllers for v2. */
    while (fgets(line, sizeof(line), memberships))
    {
        char *rest = line, *controllers;

        line[strcspn(line, "\n")] = 0;
        strsep(&rest, ":");
        controllers = strsep(&rest, ":");
        if (rest && (!*controllers || hasmntopt(&(struct mntent){.mnt_opts = controllers}, controller)))
            visit_mounts(root, rest, *controllers ? controller : NULL, visit, context);
    }
    fclose(memberships);
}

static void keep_lowest(const char *folder, uint64_t bytes, void *context)
{
    struct memory_limit *limit = context;
    uint64_t inode;

    /* Of two cgroups that tie, the outer wins: a job's steps repeat the job's limit, and share it. */
    if ((bytes < limit->bytes || (bytes == limit->bytes && limit->group)) && is_folder(folder, &inode))
        *limit = (struct memory_limit){bytes, inode};
}

struct memory_limit find_memory_limit(const char *root, uint64_t ram)
{
    struct memory_limit limit = {ram, 0};

    visit_cgroups(root, "memory", keep_lowest, &limit);
    return limit;
}
