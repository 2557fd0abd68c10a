/* The parts of the pinned-memory budget. */

#pragma once

#include <stdbool.h>
#include <stdint.h>

/* memory_limit.c */
struct memory_limit
{
    uint64_t bytes;
    uint64_t group; /* the inode of the cgroup that sets the limit; 0 when it is RAM */
};

/* The limit is UINT64_MAX if the cgroup sets none. */
typedef void (*cgroup_visitor)(const char *folder, uint64_t memory_limit, void *context);
/* Visits this process's cgroups for a controller, then their ancestors. The root is "" except in tests. */
void visit_cgroups(const char *root, const char *controller, cgroup_visitor visit, void *context);
/* The lower of RAM and the limits of this process's cgroups. */
struct memory_limit find_memory_limit(const char *root, uint64_t ram);

/* budget_setting.c */
#define NO_BUDGET UINT64_MAX
/* Reads a size, a percentage of the memory, or "none". */
bool parse_budget(const char *text, uint64_t memory, uint64_t *bytes);

/* shared_counter.c: not thread-safe */
struct shared_counter
{
    const char *folder;
    uint64_t group;
    int fd;
    struct counter_file *file; /* NULL when the counter is this process's alone */
    unsigned int slot;
    uint64_t own_pages;
    int64_t checked_at; /* seconds */
};

/* On failure errno says why, and the counter works unshared. */
bool counter_open(struct shared_counter *counter, const char *folder, uint64_t group);
/* Never waits. Two processes that race may both be refused, so try again. */
bool counter_reserve(struct shared_counter *counter, uint64_t bytes, uint64_t limit, uint64_t *in_use);
bool counter_would_fit_alone(const struct shared_counter *counter, uint64_t bytes, uint64_t limit);
/* Whether another process that holds pinned memory is exiting. */
bool counter_has_ending_holder(const struct shared_counter *counter);
void counter_release(struct shared_counter *counter, uint64_t bytes);
void counter_announce_exit(struct shared_counter *counter);

/* process_state.c */
/* True from when the kernel starts to tear the process down until it is reaped. */
bool process_is_dying(int pid);
