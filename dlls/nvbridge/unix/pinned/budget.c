/* The unix calls of the pinned-memory budget. The PE side makes them one at a time. */

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "unix/unix_private.h"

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

NTSTATUS service_reserve_pinned(void *args)
{
    struct reserve_pinned_params *params = args;

    if (account_reserve(&account, params->bytes, limit, &params->in_use))
        params->outcome = RESERVATION_GRANTED;
    else if (!account_would_fit_alone(&account, params->bytes, limit))
        params->outcome = RESERVATION_EXCEEDS_BUDGET;
    else
        params->outcome =
            account_has_ending_holder(&account) ? RESERVATION_BEHIND_AN_EXIT : RESERVATION_BEHIND_OTHERS;
    return STATUS_SUCCESS;
}

NTSTATUS service_release_pinned(void *args)
{
    account_release(&account, *(const uint64_t *)args);
    return STATUS_SUCCESS;
}

void leave_budget(void)
{
    account_announce_exit(&account);
}
