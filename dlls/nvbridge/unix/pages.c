/* Has the kernel supply pages ahead of the thread that is about to fill them. Their content is never touched,
 * so nobody waits for this, and any step may fail. */

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "unix_private.h"

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23 /* glibc 2.28 lacks it */
#endif
#define HUGE_PAGE_SIZE (2ull << 20)
/* Each clears pages at about half the speed of a copy. */
#define MOST_HELPERS 3

/* One at a time, which bounds the threads. */
static struct
{
    atomic_int users;
    _Atomic uint64_t next; /* the start of a huge page */
    uint64_t end;
} job;

NTSTATUS service_is_resident(void *args)
{
    struct is_resident_params *params = args;
    unsigned char state;

    if (mincore((void *)(params->address & -(uint64_t)getpagesize()), 1, &state))
        return STATUS_INVALID_ADDRESS;
    params->is_resident = state & 1;
    return STATUS_SUCCESS;
}

static bool populate(uint64_t start, uint64_t end)
{
    return start < end && !madvise((void *)start, end - start, MADV_POPULATE_WRITE);
}

static void *help(UNUSED void *unused)
{
    uint64_t start;

    do start = atomic_fetch_add(&job.next, HUGE_PAGE_SIZE);
    while (populate(start, MIN(start + HUGE_PAGE_SIZE, job.end)));
    job.users--;
    return NULL;
}

static void start_helpers(uint64_t start, uint64_t end)
{
    sigset_t all, before;
    pthread_t thread;

    if (!atomic_compare_exchange_strong(&job.users, &(int){0}, 1)) return;
    job.next = start;
    job.end = end;
    /* Wine's signal handlers work only on its own threads. */
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (int i = 0; i < MOST_HELPERS && start + i * HUGE_PAGE_SIZE < end; i++)
    {
        job.users++;
        if (pthread_create(&thread, NULL, help, NULL))
            job.users--;
        else
            pthread_detach(thread);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    job.users--;
}

NTSTATUS service_fault_in(void *args)
{
    const struct fault_in_params *params = args;
    uint64_t first_end = MIN((params->start | (HUGE_PAGE_SIZE - 1)) + 1, params->end);

    madvise((void *)params->start, params->end - params->start, MADV_HUGEPAGE);
    if (first_end < params->end) start_helpers(first_end, params->end);
    populate(params->start, first_end);
    return STATUS_SUCCESS;
}
