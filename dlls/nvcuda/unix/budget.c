/* The unix calls of the pinned-memory budget. The PE side makes them one at a time. */

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "unix_private.h"

#include "budget.h"

static const char account_folder[] = "/dev/shm";
static struct account account;
static uint64_t limit;

NTSTATUS service_open_budget(void *args)
{
    struct memory_limit memory =
        find_memory_limit("", (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    struct open_budget_params *params = args;

    limit = memory.bytes / 2;
    params->bad_setting = params->setting && !parse_budget(params->setting, memory.bytes, &limit);
    params->limit = limit;
    if (!account_open(&account, account_folder, memory.group))
        snprintf(params->account_error, sizeof(params->account_error), "%s: %s", account_folder,
                 strerror(errno));
    return STATUS_SUCCESS;
}

bool reserve_pinned(uint64_t bytes, uint64_t *in_use)
{
    return account_reserve(&account, bytes, limit, in_use) ||
           account_reserve_after_exits(&account, bytes, limit, in_use);
}

void release_pinned(uint64_t bytes)
{
    account_release(&account, bytes);
}

void leave_budget(void)
{
    account_announce_exit(&account);
}
