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

/* The lower of RAM and the limits of this process's cgroups. The root is "" except in tests. */
struct memory_limit find_memory_limit(const char *root, uint64_t ram);

/* budget_setting.c */
#define NO_BUDGET UINT64_MAX
/* Reads a size, a percentage of the memory, or "none". */
bool parse_budget(const char *text, uint64_t memory, uint64_t *bytes);

/* account.c: not thread-safe */
struct account
{
    const char *folder;
    uint64_t group;
    int fd;
    struct account_file *file; /* NULL when the account is this process's alone */
    unsigned int slot;
    uint64_t own_pages;
    int64_t checked_at; /* seconds */
};

/* On failure errno says why, and the account works unshared. */
bool account_open(struct account *account, const char *folder, uint64_t group);
/* Never waits. Two processes that race may both be refused, so try again. */
bool account_reserve(struct account *account, uint64_t bytes, uint64_t limit, uint64_t *in_use);
bool account_would_fit_alone(const struct account *account, uint64_t bytes, uint64_t limit);
/* Whether another process that holds memory is on its way out. */
bool account_has_ending_holder(const struct account *account);
void account_release(struct account *account, uint64_t bytes);
void account_announce_exit(struct account *account);

/* process_state.c */
/* True from when the kernel starts to tear the process down until it is reaped. */
bool process_is_dying(int pid);
