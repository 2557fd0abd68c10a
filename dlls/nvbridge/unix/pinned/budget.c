/* The unix calls of the pinned-memory budget. The PE side makes them one at a time. */

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "unix/unix_private.h"

#include "budget.h"

static const char counter_folder[] = "/dev/shm";
static struct shared_counter counter;
static uint64_t limit;

NTSTATUS service_open_budget(void *args)
{
    struct memory_limit memory =
        find_memory_limit("", (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    struct open_budget_params *params = args;

    limit = memory.bytes / 2;
    params->bad_setting = params->setting && !parse_budget(params->setting, memory.bytes, &limit);
    params->limit = limit;
    if (!counter_open(&counter, counter_folder, memory.group))
        snprintf(params->counter_error, sizeof(params->counter_error), "%s: %s", counter_folder,
                 strerror(errno));
    return STATUS_SUCCESS;
}

NTSTATUS service_reserve_pinned(void *args)
{
    struct reserve_pinned_params *params = args;

    if (counter_reserve(&counter, params->bytes, limit, &params->in_use))
        params->outcome = RESERVATION_GRANTED;
    else if (!counter_would_fit_alone(&counter, params->bytes, limit))
        params->outcome = RESERVATION_EXCEEDS_BUDGET;
    else
        params->outcome =
            counter_has_ending_holder(&counter) ? RESERVATION_BEHIND_AN_EXIT : RESERVATION_BEHIND_OTHERS;
    return STATUS_SUCCESS;
}

NTSTATUS service_release_pinned(void *args)
{
    counter_release(&counter, *(const uint64_t *)args);
    return STATUS_SUCCESS;
}

void leave_budget(void)
{
    counter_announce_exit(&counter);
}
